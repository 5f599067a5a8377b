from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.features import require_enterprise, require_version
from nomad_provider.resources._shared.upserted import Upserted
from nomad_schemas.core import known
from nomad_schemas.sentinel_policy import SentinelPolicy

_SINCE = {"submit-host-volume": "1.10", "submit-csi-volume": "1.10.4"}


class SentinelPolicies(Upserted[SentinelPolicy], name="nomad_sentinel_policy"):
    noun = "Sentinel policy"
    path = "/v1/sentinel/policy/{}"

    def check_write(self, change: Change[SentinelPolicy]) -> None:
        require_enterprise(self.nomad, self.type_name)
        if known(scope := change.config.scope) and scope in _SINCE:
            require_version(self.nomad, _SINCE[scope], f"The scope {scope}", ("scope",))
