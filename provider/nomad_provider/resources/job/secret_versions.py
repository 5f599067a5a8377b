"""Knowing which of Nomad's versions of a job hold write-only values."""

from nomad_provider.client import Json, NomadError
from nomad_provider.jobspec.comparing.compare import same_job
from nomad_provider.jobspec.stored.submission import SECRETS_LEFT_OUT
from nomad_provider.resources.job.address import Address

_SUBMISSION_TRIES = 5


def stored_submission(address: Address, live: Json) -> Json:
    """A server takes a variable's "%" for a URL escape. It fails once for each such variable.

    Asking on gives the answer that every later import gets.
    """
    for _ in range(_SUBMISSION_TRIES):
        try:
            return address.find("/submission", version=live["Version"]) or {}
        except NomadError as error:
            if not error.says("invalid URL escape"):
                raise
    return {}


def has_note(address: Address, live: Json) -> bool:
    """Tell whether the source that Nomad keeps says that the job has write-only values."""
    return (stored_submission(address, live).get("Variables") or "").startswith(SECRETS_LEFT_OUT)


def is_revert_to_one(address: Address, live: Json) -> bool:
    """Only a revert's source is read, since each read alters the variables that Nomad stores."""
    earlier = (job for job in address.versions() if job["Version"] < live["Version"])
    return any(same_job(job, live) for job in earlier) and has_note(address, live)
