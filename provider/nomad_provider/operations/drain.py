"""Emptying a node, and giving it back to the scheduler."""

from nomad_provider.client import Deadline, Json, Nomad
from nomad_provider.client.errors import MissingError, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.report import Report
from nomad_provider.operations import verdicts
from nomad_provider.operations.causes import quoted
from nomad_provider.operations.progress import Progress, if_interrupted
from nomad_provider.operations.verdicts import Outcome, Verdict
from nomad_schemas.operations.limits import seconds
from nomad_schemas.operations.nodes import Drain

NODE = "/v1/node/{}"
_SECONDS_PAST_DEADLINE = 300
_SECONDS_BETWEEN_LOOKS = 2


def start(nomad: Nomad, config: Drain) -> None:
    spec = {
        "Deadline": round(seconds(config.deadline) * 1e9),
        "IgnoreSystemJobs": config.ignore_system_jobs,
    }
    _send(nomad, config.node_id, {"DrainSpec": spec, "Meta": {"message": "drained by Terraform"}})


def undo(nomad: Nomad, node_id: str) -> None:
    _send(nomad, node_id, {"DrainSpec": None, "MarkEligible": True})


def _send(nomad: Nomad, node_id: str, body: Json) -> None:
    try:
        nomad.put(f"{NODE}/drain", node_id, body=body)
    except NomadError as error:
        if not error.says("node not found"):
            raise


def is_drained(node: Json) -> bool:
    """Tell whether a drain is under way or has ended, and nobody has called it off."""
    status = (node["LastDrain"] or {}).get("Status")
    return node["SchedulingEligibility"] == "ineligible" and status in ("draining", "complete")


def remaining(allocations: list[Json], *, ignore_system_jobs: bool) -> list[Json]:
    live = filter(verdicts.is_live, allocations)
    return [a for a in live if not (ignore_system_jobs and a["Job"]["Type"] == "system")]


def verdict_on(node: Json, left: list[Json]) -> Verdict:
    """Nomad calls a drain complete once it has told the last tasks to stop, before they have."""
    if node["Status"] == "down":
        return verdicts.SUCCEEDED
    if not is_drained(node):
        return verdicts.failed("was not emptied, because somebody cancelled its drain")
    if node["DrainStrategy"] or left:
        return verdicts.waiting("was not emptied")
    return verdicts.SUCCEEDED


def await_empty(nomad: Nomad, config: Drain, report: Report, progress: Progress) -> None:
    node_id = config.node_id
    usual = seconds(config.deadline) + _SECONDS_PAST_DEADLINE
    until = Deadline(seconds(config.timeout) if config.timeout else usual)
    goes_on = (
        f"The drain of node {node_id} goes on in Nomad. To call it off, run "
        f"`nomad node drain -disable {node_id}`."
    )
    try:
        with if_interrupted(goes_on):
            for node in nomad.watch(NODE, node_id, until=until, every=_SECONDS_BETWEEN_LOOKS):
                allocations = nomad.get(f"{NODE}/allocations", node_id)
                left = remaining(allocations, ignore_system_jobs=config.ignore_system_jobs)
                if (verdict := verdict_on(node, left)).outcome is not Outcome.WAITING:
                    break
                progress.say(f'Node "{node["Name"]}" is draining. Allocations left: {len(left)}.')
    except MissingError:
        report.warn(*gone(node_id))
        return
    name = f'Node "{node["Name"]}"'
    jobs = f"It still runs {quoted({a['JobID'] for a in left})}. " * bool(left)
    if verdict.outcome is Outcome.WAITING:
        raise ProviderError(
            f"{name} {verdict.complaint} within {until.seconds:g} s", jobs + goes_on
        )
    if verdict.outcome is Outcome.FAILED:
        raise ProviderError(f"{name} {verdict.complaint}", f"{jobs}Apply again to drain it.")
    if node["Status"] == "down":
        report.warn(f"{name} is down", "Nomad places its work elsewhere without a drain.")
    else:
        progress.say(f"{name} is empty.")


def gone(node_id: str) -> tuple[str, str]:
    return "There is no such node to drain", f"Nomad has no node {node_id}."
