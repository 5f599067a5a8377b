from nomad_provider.data_sources.acl_lookup import AclLookup
from nomad_schemas.acl.policy import AclPolicyLookup


class AclPolicyReader(AclLookup[AclPolicyLookup], name="nomad_acl_policy"):
    def read(self, config: AclPolicyLookup) -> AclPolicyLookup:
        return self.look_up("/v1/acl/policy/{}", config.name)
