from nomad_provider.client import Deadline, Json, Nomad, NomadError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Imports, LeavesObjects
from nomad_schemas.core import from_api, known, replace, to_api
from nomad_schemas.scheduler_config import SchedulerConfig

PATH = "/v1/operator/scheduler/configuration"
_ID_PREFIX = "nomad-scheduler-configuration-"


def fetch(nomad: Nomad) -> Json:
    settings: Json = nomad.get(PATH)["SchedulerConfig"]
    return settings | {"SchedulerAlgorithm": settings["SchedulerAlgorithm"] or "binpack"}


def id_of_region(nomad: Nomad) -> str:
    try:
        region: str = nomad.get("/v1/agent/self")["config"]["Region"]
    except NomadError:  # an operator's token need not be allowed to read the agent
        region = nomad.settings.config.region or nomad.get("/v1/regions")[0]
    return _ID_PREFIX + region


class SchedulerConfigs(
    Resource[SchedulerConfig],
    Imports[SchedulerConfig],
    LeavesObjects[SchedulerConfig],
    name="nomad_scheduler_config",
):
    import_id = f"{_ID_PREFIX}REGION"

    def read(self, state: SchedulerConfig) -> SchedulerConfig:
        found = from_api(SchedulerConfig, fetch(self.nomad), state)
        declared, actual = state.preemption_config, found.preemption_config or {}
        if declared is None or not known(declared):
            return found
        followed = {key: actual[key] for key in actual if declared.get(key) is not None}
        return replace(found, preemption_config=followed)

    def imported(self, stub: SchedulerConfig) -> SchedulerConfig:
        return self.read(replace(stub, id=id_of_region(self.nomad)))

    def plan(self, change: Change[SchedulerConfig]) -> None:
        wanted = change.config.preemption_config
        before = change.prior and change.prior.preemption_config
        if wanted is None or not isinstance(before, dict) or not known(wanted):
            return
        if all(value in (None, before.get(key)) for key, value in wanted.items()):
            change.keep("preemption_config")

    def create(self, plan: SchedulerConfig) -> SchedulerConfig:
        named = replace(plan, id=id_of_region(self.nomad))
        self.write(plan)
        return named

    def write(self, plan: SchedulerConfig) -> None:
        """Nomad replaces all settings at once, so merge ours into the current ones."""
        ours = to_api(plan)
        for _ in self.nomad.poll(Deadline(30)):
            current = fetch(self.nomad)
            preemption = current["PreemptionConfig"] | ours.get("PreemptionConfig", {})
            body = current | ours | {"PreemptionConfig": preemption}
            if self.nomad.put(PATH, body=body, cas=current["ModifyIndex"])["Updated"]:
                return
        raise ProviderError(
            "The scheduler configuration keeps changing", "Something else is writing it."
        )

    def removes_object(self, state: SchedulerConfig) -> bool:
        return False  # a region always has these settings, and nothing says what to return to
