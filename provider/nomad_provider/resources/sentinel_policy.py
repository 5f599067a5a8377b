from nomad_provider.client import Json
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.documents import updated
from nomad_provider.resources._shared.features import require_enterprise, require_version
from nomad_provider.resources._shared.swapping import plan_as_swap
from nomad_provider.resources._shared.upserted import Upserted
from nomad_schemas.core import known
from nomad_schemas.sentinel_policy import SentinelPolicy

_SINCE = {"submit-host-volume": "1.10", "submit-csi-volume": "1.10.4"}


class SentinelPolicies(Upserted[SentinelPolicy], name="nomad_sentinel_policy"):
    noun = "Sentinel policy"
    path = "/v1/sentinel/policy/{}"

    def plan(self, change: Change[SentinelPolicy]) -> None:
        plan_as_swap(change)
        if change.writes:
            scope = change.config.scope
            require_enterprise(self.nomad, self.type_name, probe=(self.path, change.config.name))
            if known(scope) and scope in _SINCE:
                require_version(self.nomad, _SINCE[scope], f"The scope {scope}", ("scope",))

    def put(self, plan: SentinelPolicy, current: Json) -> None:
        self.nomad.put(self.path, plan.name, body=updated(current, plan))

    def delete(self, state: SentinelPolicy) -> None:
        self.delete_once(state.name)
