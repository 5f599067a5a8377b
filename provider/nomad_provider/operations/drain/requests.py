"""The requests that a drain sends about its node."""

from collections.abc import Iterator

from nomad_provider.client import Json, Nomad, NomadError, SuppressForbidden, SuppressSaying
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


def stop(nomad: Nomad, node_id: str, *, make_eligible: bool) -> None:
    """The allocations that Nomad has told to move still do so. The others stay."""
    _send(nomad, node_id, {"DrainSpec": None, "MarkEligible": make_eligible})


def make_ineligible(nomad: Nomad, node_id: str) -> None:
    nomad.put(f"{NODE}/eligibility", node_id, body={"Eligibility": "ineligible"})


def _send(nomad: Nomad, node_id: str, body: Json) -> None:
    with SuppressSaying("node not found"):
        nomad.put(f"{NODE}/drain", node_id, body=body)


def allocations_on(nomad: Nomad, node_id: str) -> list[Json]:
    """Unlike a job's list, this one has each allocation's job, and leaves out empty fields."""
    empty: Json = {"ClientDescription": "", "DesiredTransition": {}, "TaskStates": None}
    return [empty | each for each in nomad.get(f"{NODE}/allocations", node_id) or ()]


def hidden_namespace(nomad: Nomad) -> str | None:
    """Return a namespace, or a pattern, whose allocations Nomad hides from the token.

    Nomad does so without a word, and hides the namespace too. So ask with a name that only a rule
    for "*" can match, and with each name for which the token has a rule of its own.
    """
    for name in sorted({"*", "default", *_namespaces_in_rules(nomad)}):
        with SuppressForbidden():  # neither the job nor the namespace has to exist
            nomad.find("/v1/job/{}/allocations", "any", namespace=name.replace("*", "?"))
            continue
        return name
    return None


def _namespaces_in_rules(nomad: Nomad) -> Iterator[str]:
    try:
        if nomad.get("/v1/acl/token/self")["Type"] == "management":
            return
        for entry in nomad.get_all("/v1/acl/policies"):  # a client token is shown only its own
            rules = nomad.get("/v1/acl/policy/{}", entry["Name"])["RulesJSON"]
            yield from (rule["Name"] for rule in rules["Namespaces"] or ())
    except NomadError as error:  # ACLs are off, or this is a workload's identity
        if error.transient:
            raise
