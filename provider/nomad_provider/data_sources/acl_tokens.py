from nomad_provider.data_sources.listing import starting_with, whole_bytes
from nomad_provider.framework.base import DataSource
from nomad_schemas.acl.token import AclTokenList, RoleLink, TokenSummary
from nomad_schemas.core import from_api, replace


class AclTokensReader(DataSource[AclTokenList], name="nomad_acl_tokens"):
    def read(self, config: AclTokenList) -> AclTokenList:
        prefix = config.prefix
        stubs = self.nomad.get_all("/v1/acl/tokens", prefix=whole_bytes(prefix))
        stubs.sort(key=lambda stub: (0 if prefix else stub["CreateIndex"], stub["AccessorID"]))
        tokens = [from_api(TokenSummary, s) for s in starting_with(prefix, stubs, "AccessorID")]
        return replace(config, id="nomad-tokens", acl_tokens=self._with_current_roles(tokens))

    def _with_current_roles(self, tokens: list[TokenSummary]) -> list[TokenSummary]:
        """Unlike a single token, the list leaves roles unnamed and keeps deleted ones."""
        stubs = self.nomad.get_all("/v1/acl/roles") if any(token.roles for token in tokens) else []
        roles = {stub["ID"]: from_api(RoleLink, stub) for stub in stubs}
        return [
            replace(token, roles=[roles[link.id] for link in token.roles if link.id in roles])
            for token in tokens
        ]
