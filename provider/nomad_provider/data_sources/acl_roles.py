from nomad_provider.framework.base import DataSource
from nomad_schemas.acl.role import AclRoleList, RoleSummary
from nomad_schemas.core import from_api, replace


class AclRolesReader(DataSource[AclRoleList], name="nomad_acl_roles"):
    def read(self, config: AclRoleList) -> AclRoleList:
        stubs = self.nomad.get_all("/v1/acl/roles", prefix=config.prefix)
        roles = [from_api(RoleSummary, stub) for stub in stubs]
        return replace(config, id="nomad-roles", acl_roles=sorted(roles, key=lambda role: role.id))
