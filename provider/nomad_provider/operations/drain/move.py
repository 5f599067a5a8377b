"""Following one job's work from a draining node to its new place."""

from nomad_provider.client import Json, Nomad
from nomad_provider.diagnostics.report import Notice
from nomad_provider.operations.address import Address
from nomad_provider.operations.drain import decide
from nomad_provider.operations.health import causes, judge, replacements, verdicts
from nomad_provider.operations.health.judge import Terms
from nomad_provider.operations.health.verdicts import Outcome
from nomad_provider.operations.health.watch import HealthWatch, worst

_TERMS = Terms(block="Migrate")


class Move:
    """It is about those of the job's allocations that were on the node when the drain began."""

    def __init__(self, nomad: Nomad, allocations: list[Json]) -> None:
        """`allocations` are all that Nomad lists of the job on the node, ended ones included."""
        self._job, self._node_id = allocations[0]["Job"], allocations[0]["NodeID"]
        self._is_service = self._job["Type"] == "service"
        self.address = Address(nomad, allocations[0]["JobID"], allocations[0]["Namespace"])
        self._health = HealthWatch(self.address, self._job)
        live = list(filter(verdicts.is_live, allocations))
        #: Each as last seen, since Nomad may collect one that has ended.
        self._own = {a["ID"]: a for a in (*live, *self._in_transit(allocations))}
        # A service that is broken already must not keep its machine for ever.
        self._unhealthy_before = {a["ID"] for a in live if self._is_broken(a)}
        self.outcome = Outcome.WAITING if self._own else Outcome.SUCCEEDED
        #: A healthy allocation is still on the node, and its group is not healthy elsewhere.
        self.is_at_risk = False
        #: The allocations that stay on the node, in groups that have no room elsewhere.
        self.held: list[Json] = []
        #: The service's allocations that were stopped, and have no room elsewhere.
        self.stranded: list[Json] = []
        self._without_room: Json = {}
        self._judged: list[Json] = []
        self._was_cut_short = self._was_excused = False

    def _is_broken(self, allocation: Json) -> bool:
        """Nomad judges once, so checks that pass now outweigh its verdict."""
        checks = self._health.read_checks(allocation, _TERMS)
        has_recovered = checks and not judge.is_down(allocation, checks)
        return judge.was_unhealthy(allocation, checks) and not has_recovered

    def _in_transit(self, allocations: list[Json]) -> list[Json]:
        """Return the ended ones whose replacement is still starting, as after a killed apply."""
        ended = [a for a in allocations if decide.is_told_to_move(a) and not verdicts.is_live(a)]
        listed = self.address.get("/allocations") if ended else []
        return [
            old
            for old in ended
            if (new := replacements.replacement_of(old, listed))
            if verdicts.is_live(new) and judge.nomads_verdict(new) is None
        ]

    @property
    def has_arrived(self) -> bool:
        is_here = any(map(verdicts.is_live, self._own.values()))
        return self.outcome is Outcome.SUCCEEDED and not (is_here or self.stranded)

    def look(self, on_node: dict[str, Json]) -> None:
        """Bring the attributes up to date, given the node's allocations by ID."""
        collected = {"ClientStatus": "complete"}
        self._own = {id_: on_node.get(id_) or old | collected for id_, old in self._own.items()}
        staying = decide.staying([*self._own.values()])
        gone = [a for a in self._own.values() if a not in staying]
        if not (gone or (staying and self._is_service)):
            self.outcome = Outcome.SUCCEEDED
            return
        # In this order, a replacement that is placed between the two reads is not missed.
        self._without_room = replacements.without_room(self.address.get("/evaluations"))
        listed = self.address.get("/allocations")
        self.held = [
            a for a in staying if self._is_service and a["TaskGroup"] in self._without_room
        ]
        self.stranded, self._judged = [], []
        follow = self._follow_service if self._is_service else self._follow_batch
        outcomes = [(old["TaskGroup"], follow(old, listed)) for old in gone]
        serving = {
            a["TaskGroup"]
            for a in staying
            if self._is_service and a["ID"] not in self._unhealthy_before
        }
        for other in decide.unproven(listed, serving, self._node_id):
            if other not in self._judged:
                outcomes.append((other["TaskGroup"], self._judge(other)))
        self.outcome = worst(outcome for _, outcome in outcomes)
        self.is_at_risk = any(g in serving and o is not Outcome.SUCCEEDED for g, o in outcomes)

    def _follow_service(self, old: Json, listed: list[Json]) -> Outcome:
        new, group = replacements.replacement_of(old, listed), old["TaskGroup"]
        if not (new and verdicts.is_live(new)):
            if not decide.still_wants(self.address.find(), group, listed):
                return Outcome.SUCCEEDED
            if group in self._without_room:
                self.stranded.append(old)
                return Outcome.SUCCEEDED
        if old["ID"] in self._unhealthy_before:
            self._was_excused = True
            return _disk_copy(new) if new else Outcome.WAITING
        return self._judge(new) if new else Outcome.WAITING

    def _follow_batch(self, old: Json, listed: list[Json]) -> Outcome:
        """Batch work stays until it ends or the deadline passes, and has no health."""
        if verdicts.did_its_work(old) or not decide.is_told_to_move(old):
            return Outcome.SUCCEEDED
        new = None if self._job["Type"] == "sysbatch" else replacements.replacement_of(old, listed)
        self._was_cut_short = new is None
        return _disk_copy(new) if new else Outcome.SUCCEEDED

    def _judge(self, allocation: Json) -> Outcome:
        self._judged.append(allocation)
        return self._health.judge(allocation, _TERMS).outcome

    def causes(self) -> list[str]:
        """Say why the work is not healthy in its new place."""
        return self._health.explain(self._judged)

    def lack_of_room(self) -> list[str]:
        """Say why the stopped allocations could not be placed."""
        groups = {a["TaskGroup"]: judge.group_of(a["Job"], a) for a in self.stranded}
        failed = {name: self._without_room[name] for name in groups}
        job = {**self._job, "TaskGroups": [*groups.values()]}
        found = causes.of_placement(self.address, job, failed)
        return [f'Job "{self.address.id}": {line}' for line in found]

    def warnings(self) -> list[Notice]:
        name = f'Job "{self.address.id}"'
        if self.stranded or self._was_cut_short:
            detail = "The drain has stopped it, and Nomad has not placed it on another node."
            return [Notice(f"{name} has nowhere to go", detail)]
        if self._was_excused:
            detail = "So the drain did not wait for it to be healthy on its new node."
            return [Notice(f"{name} was not healthy before the drain", detail)]
        return []


def _disk_copy(new: Json) -> Outcome:
    is_copying = verdicts.is_live(new) and not judge.has_begun(new)
    return Outcome.WAITING if is_copying else Outcome.SUCCEEDED
