"""Running a `run_once` job exactly once, whatever becomes of the apply that starts it.

After a timeout or a kill, Terraform creates or updates a resource for a run that Nomad has already.
So the evidence is in Nomad: the version is registered with a tag, and Nomad (since 1.9) never
collects a tagged job. The tag stays until the next version or the destroy.
"""

from nomad_provider.client import Json, SuppressForbidden, SuppressSaying
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.operations.address import Address
from nomad_provider.operations.refusals import lost_outcome
from nomad_provider.resources.job.wanted import source_of
from nomad_schemas.job import Job

#: The `deployment_status` after a wait that did not end well. Of a tainted resource, a delete is
#: told nothing but its state.
UNFINISHED, FAILED = "unfinished", "failed"
TAG = {"Name": "terraform-run-once", "Description": "Keeps the outcome of this run for Terraform."}


def has_tag(job: Json) -> bool:
    return bool((job.get("VersionTag") or {}).get("Name") == TAG["Name"])


def remove_tags(address: Address) -> None:
    """Let Nomad collect the job again. A stop copies the tag, so several versions may have it."""
    versions = (address.find("/versions") or {}).get("Versions") or ()
    for _ in filter(has_tag, versions):
        with SuppressForbidden(), SuppressSaying("not found"):  # the job only stays longer
            path = "/v1/job/{}/versions/{}/tag"
            address.nomad.delete(path, address.id, TAG["Name"], **address.scope)


def has_same_inputs(one: Job, other: Job) -> bool:
    before, now = (source_of(job)._replace(secret_variables={}) for job in (one, other))
    return same_text(before.text, now.text) and before._replace(text=now.text) == now


def lost(state: Job, *, is_tainted: bool = False) -> ProviderError:
    untaint = "run `terraform untaint 'ADDRESS'`, and " * is_tainted
    return lost_outcome(
        state.id,
        to_accept=untaint + _accept(state.modify_index),
        to_repeat="run `terraform state rm 'ADDRESS'`",
    )


def lost_allocations(job: Json) -> ProviderError:
    """Nomad collects the allocations of a sysbatch job even while it keeps the job."""
    return lost_outcome(
        job["ID"],
        to_accept=f"import it if it is not in the state, and {_accept(job['JobModifyIndex'])}",
        to_repeat="run `nomad job stop` on it first",
    )


def _accept(modify_index: object) -> str:
    return f'apply once with assume_completed = "{modify_index}"'
