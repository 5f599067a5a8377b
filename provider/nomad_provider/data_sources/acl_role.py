from nomad_provider.data_sources.acl_lookup import AclLookup
from nomad_schemas.acl.role import AclRoleLookup


class AclRoleReader(AclLookup[AclRoleLookup], name="nomad_acl_role"):
    def read(self, config: AclRoleLookup) -> AclRoleLookup:
        return self.look_up("/v1/acl/role/{}", config.id)
