from nomad_provider.framework.base import Ephemeral
from nomad_schemas.acl.token import EphemeralAclToken
from nomad_schemas.core import from_api


class AclTokenOpener(Ephemeral[EphemeralAclToken], name="nomad_acl_token"):
    def read(self, config: EphemeralAclToken) -> EphemeralAclToken:
        token = self.nomad.get("/v1/acl/token/{}", config.accessor_id)
        if token.get("ExpirationTime"):
            return from_api(EphemeralAclToken, token)
        return from_api(EphemeralAclToken, token, expiration_time=None)
