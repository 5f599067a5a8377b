from collections.abc import Sequence

from nomad_provider.client import Deadline, Json, Nomad, NomadError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Imports, LeavesObjects
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.private import Record
from nomad_schemas.core import from_api, known, replace, to_api
from nomad_schemas.scheduler_config import SchedulerConfig

PATH = "/v1/operator/scheduler/configuration"
_ID_PREFIX = "nomad-scheduler-configuration-"


def fetch(nomad: Nomad) -> Json:
    settings: Json = nomad.get(PATH)["SchedulerConfig"]
    return settings | {"SchedulerAlgorithm": settings["SchedulerAlgorithm"] or "binpack"}


def id_of_region(nomad: Nomad) -> str:
    try:
        region: str = nomad.get_once("/v1/agent/self")["config"]["Region"]
    except NomadError:  # an operator's token need not be allowed to read the agent
        region = nomad.settings.config.region or nomad.get_once("/v1/regions")[0]
    return _ID_PREFIX + region


class Declared(Record):
    """The keys of `preemption_config`: as last applied in a record, and as planned in notes."""

    preemption_keys: Sequence[str] = ()


class SchedulerConfigs(
    Resource[SchedulerConfig],
    Imports[SchedulerConfig],
    LeavesObjects[SchedulerConfig],
    name="nomad_scheduler_config",
):
    import_id = f"{_ID_PREFIX}REGION"

    def place(self, model: SchedulerConfig) -> Identity:
        return Identity(self.kind, ())  # a provider block reaches only one

    def names(self, model: SchedulerConfig) -> tuple[Identity, ...]:
        return (self.place(model),)

    def label(self, model: SchedulerConfig) -> str:
        return "The scheduler configuration"

    def read(self, state: SchedulerConfig) -> SchedulerConfig:
        found = from_api(SchedulerConfig, fetch(self.nomad), state)
        declared, actual = state.preemption_config, found.preemption_config or {}
        if self.private.is_foreign:  # the Go provider applies every key
            self.private.memory(Declared).preemption_keys = list(actual)
        if declared is None or not known(declared):
            return found
        followed = {key: actual[key] for key in actual if declared.get(key) is not None}
        return replace(found, preemption_config=followed)

    def imported(self, stub: SchedulerConfig) -> SchedulerConfig:
        return self.read(replace(stub, id=id_of_region(self.nomad)))

    def plan(self, change: Change[SchedulerConfig]) -> None:
        wanted = change.config.preemption_config
        if not known(wanted):
            return
        declared = {key: value for key, value in (wanted or {}).items() if value is not None}
        self.private.notes_as(Declared).preemption_keys = list(declared)
        if change.prior and (before := change.prior.preemption_config) is not None:
            if (self._turned_off() | declared).items() <= before.items():
                change.keep("preemption_config")
            elif wanted is None:
                change.set(preemption_config={**before, **self._turned_off()})

    def _turned_off(self) -> dict[str, bool]:
        """A key that leaves the configuration is turned off. One that was never in it stays."""
        planned = self.private.notes_as(Declared).preemption_keys
        applied = self.private.memory(Declared).preemption_keys
        return {key: False for key in applied if key not in planned}

    def create(self, plan: SchedulerConfig) -> SchedulerConfig:
        named = replace(plan, id=id_of_region(self.nomad))
        self.write(plan)
        return named

    def write(self, plan: SchedulerConfig) -> None:
        """Nomad replaces all settings at once, so merge ours into the current ones."""
        keys = self.private.notes_as(Declared).preemption_keys
        declared = {key: (plan.preemption_config or {})[key] for key in keys}
        ours = to_api(replace(plan, preemption_config=self._turned_off() | declared))
        for _ in self.nomad.poll(Deadline(30)):
            current = fetch(self.nomad)
            preemption = current["PreemptionConfig"] | ours["PreemptionConfig"]
            body = current | ours | {"PreemptionConfig": preemption}
            if self.nomad.put(PATH, body=body, cas=current["ModifyIndex"])["Updated"]:
                self.private.memory(Declared).preemption_keys = keys
                return
        raise ProviderError(
            "The scheduler configuration keeps changing", "Something else is writing it."
        )

    def removes_object(self, state: SchedulerConfig) -> bool:
        return False  # a region always has these settings, and nothing says what to return to
