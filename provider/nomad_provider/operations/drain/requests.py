"""The requests that a drain sends about its node."""

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.operations.drain.decide import FOR_DESTROY

NODE = "/v1/node/{}"
#: As a drain's deadline: stop everything now. Tasks still get their `kill_timeout`.
AT_ONCE = -1


def start(
    nomad: Nomad, node_id: str, seconds: float, *, ignore_system_jobs: bool, for_destroy: bool
) -> None:
    spec = {"Deadline": round(seconds * 1e9), "IgnoreSystemJobs": ignore_system_jobs}
    meta = {"message": "drained by Terraform", **(FOR_DESTROY if for_destroy else {})}
    _send(nomad, node_id, {"DrainSpec": spec, "Meta": meta})


def undo(nomad: Nomad, node_id: str) -> None:
    _send(nomad, node_id, {"DrainSpec": None, "MarkEligible": True})


def _send(nomad: Nomad, node_id: str, body: Json) -> None:
    try:
        nomad.put(f"{NODE}/drain", node_id, body=body)
    except NomadError as error:
        if not error.says("node not found"):
            raise


def allocations_on(nomad: Nomad, node_id: str) -> list[Json]:
    """Unlike a job's list, this one has each allocation's job, and leaves out empty fields."""
    empty: Json = {"ClientDescription": "", "DesiredTransition": {}, "TaskStates": None}
    return [empty | each for each in nomad.get(f"{NODE}/allocations", node_id) or ()]


def sees_every_namespace(nomad: Nomad) -> bool:
    """Nomad leaves out the allocations that a token may not read, without a word.

    Only a rule for all namespaces allows this request. The job need not exist.
    """
    try:
        nomad.find("/v1/job/{}/allocations", "any", namespace="*")
    except NomadError as error:
        return error.status != 403
    return True
