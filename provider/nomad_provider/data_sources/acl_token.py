from nomad_provider.data_sources.acl_lookup import AclLookup
from nomad_schemas.acl.token import AclTokenLookup


class AclTokenReader(AclLookup[AclTokenLookup], name="nomad_acl_token"):
    def read(self, config: AclTokenLookup) -> AclTokenLookup:
        return self.look_up("/v1/acl/token/{}", config.accessor_id)
