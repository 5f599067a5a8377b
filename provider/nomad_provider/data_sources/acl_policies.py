from nomad_provider.data_sources.listing import opaque_id
from nomad_provider.framework.base import DataSource
from nomad_schemas.acl.policy import AclPolicyList, PolicySummary
from nomad_schemas.core import from_api, replace


class AclPoliciesReader(DataSource[AclPolicyList], name="nomad_acl_policies"):
    def read(self, config: AclPolicyList) -> AclPolicyList:
        stubs = self.nomad.get_all("/v1/acl/policies", prefix=config.prefix)
        policies = sorted((from_api(PolicySummary, s) for s in stubs), key=lambda p: p.name)
        return replace(config, id=opaque_id(config.prefix), policies=policies)
