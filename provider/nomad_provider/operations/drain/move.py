"""Following one job's work from a draining node to its new place."""

from nomad_provider.client import Json, Nomad
from nomad_provider.operations.address import Address
from nomad_provider.operations.drain import decide
from nomad_provider.operations.health import causes, judge, replacements, verdicts
from nomad_provider.operations.health.judge import Terms
from nomad_provider.operations.health.verdicts import Outcome
from nomad_provider.operations.health.watch import HealthWatch, worst

_TERMS = Terms(block="Migrate")


class Move:
    def __init__(self, nomad: Nomad, allocations: list[Json]) -> None:
        """`allocations` are the job's on the node, from before they have had to move."""
        self._job = allocations[0]["Job"]
        self.address = Address(nomad, allocations[0]["JobID"], allocations[0]["Namespace"])
        self._health = HealthWatch(self.address, self._job)
        # A service that is broken already must not keep its machine for ever.
        self._unhealthy_before = {
            a["ID"]
            for a in allocations
            if judge.nomads_verdict(a) is False
            or (decide.staying([a]) and judge.was_unhealthy(a, self._health.read_checks(a, _TERMS)))
        }
        self.outcome = Outcome.WAITING
        #: The allocations that stay on the node, in groups that have no room elsewhere.
        self.held: list[Json] = []
        self._is_over = False
        self._without_room: Json = {}
        self._replacements: list[Json] = []
        self._stranded: list[Json] = []
        self._cut_short: list[Json] = []
        self._was_excused = False

    def look(self, allocations: list[Json]) -> None:
        """Bring `outcome` and `held` up to date, given the job's allocations on the node."""
        if self._is_over:
            return
        staying, moved = decide.staying(allocations), filter(decide.is_told_to_move, allocations)
        gone = [a for a in moved if a["DesiredStatus"] != "run" and not verdicts.did_its_work(a)]
        is_service = self._job["Type"] == "service"
        # In this order, a replacement that is placed between the two reads is not missed.
        evaluations = self.address.get("/evaluations") if gone or (staying and is_service) else []
        listed = self.address.get("/allocations") if gone else []
        self._without_room = replacements.without_room(evaluations)
        self.held = [a for a in staying if is_service and a["TaskGroup"] in self._without_room]
        self._replacements, self._stranded, self._cut_short = [], [], []
        self.outcome = worst([self._follow(old, listed) for old in gone])
        is_here = any(map(verdicts.is_live, allocations))
        self._is_over = self.outcome is Outcome.SUCCEEDED and not (is_here or self._stranded)

    def _follow(self, old: Json, listed: list[Json]) -> Outcome:
        new = None if self._job["Type"] == "sysbatch" else replacements.replacement_of(old, listed)
        has_room = old["TaskGroup"] not in self._without_room
        if not has_room and not (new and verdicts.is_live(new)):
            self._stranded.append(old)
        elif new and (old["ID"] in self._unhealthy_before or self._job["Type"] == "batch"):
            self._was_excused |= self._job["Type"] == "service"
            is_copying = verdicts.is_live(new) and not judge.has_begun(new)
            return Outcome.WAITING if is_copying else Outcome.SUCCEEDED
        elif new:
            self._replacements.append(new)
            return self._health.judge(new, _TERMS).outcome
        elif self._job["Type"] != "service":
            self._cut_short.append(old)
        return Outcome.SUCCEEDED

    def causes(self) -> list[str]:
        """Say why the work is not healthy in its new place."""
        return self._health.explain(self._replacements)

    def warnings(self) -> list[tuple[str, str]]:
        name, found = f'Job "{self.address.id}"', []
        if homeless := self._stranded + self.held:
            found.append((f"{name} has nowhere to go", "\n".join(self._lack_of_room(homeless))))
        if self._cut_short:
            detail = "Nomad stopped it on the drained node, and has not placed it again."
            found.append((f"{name} did not finish", detail))
        if self._was_excused:
            detail = "So the drain did not wait for it to be healthy on its new node."
            found.append((f"{name} was not healthy before the drain", detail))
        return found

    def _lack_of_room(self, homeless: list[Json]) -> list[str]:
        groups = {a["TaskGroup"]: judge.group_of(a["Job"], a) for a in homeless}
        failed = {name: self._without_room[name] for name in groups}
        lines = causes.of_placement(
            self.address, {**self._job, "TaskGroups": [*groups.values()]}, failed
        )
        if self._stranded:
            lines.append("Nomad starts the stopped allocations again when a node has room.")
        if any((group["EphemeralDisk"] or {}).get("Migrate") for group in groups.values()):
            lines.append("Its ephemeral disk has not been copied, and is lost with the machine.")
        if self.held:
            lines.append(
                f"{len(self.held)} of its allocations still run on the node. The drain goes on in "
                "Nomad, which moves them when there is room, or stops them at the deadline."
            )
        return lines
