"""The refusal for work that must run once, when nobody can say any more whether it has."""

from nomad_provider.diagnostics.errors import ProviderError


def lost_outcome(job_id: str, *, to_accept: str, to_repeat: str) -> ProviderError:
    """Each way out is an instruction, such as "run `terraform untaint 'ADDRESS'`"."""
    return ProviderError(
        f'The outcome of job "{job_id}" is lost',
        "An earlier apply started it and did not see it end, and Nomad has collected it since. "
        "Find out whether it did its work.\n\n"
        f"If it did, {to_accept}.\nTo run it again, {to_repeat}.\n"
        "To destroy everything, run `terraform destroy -refresh=false`.",
    )
