import json
from base64 import urlsafe_b64decode

from nomad_provider.framework.base import Ephemeral
from nomad_schemas.core import from_api, to_api
from nomad_schemas.core.units import SECOND, format_duration
from nomad_schemas.node_intro_token import NodeIntroToken


def _lifetime(jwt: str) -> int:
    claims = json.loads(urlsafe_b64decode(jwt.split(".")[1] + "=="))
    return int(claims["exp"] - claims["iat"]) * SECOND


class NodeIntroTokenOpener(Ephemeral[NodeIntroToken], name="nomad_node_intro_token"):
    def read(self, config: NodeIntroToken) -> NodeIntroToken:
        request = to_api(config)
        reply = self.nomad.ask("/v1/acl/identity/client-introduction-token", body=request)
        token = from_api(NodeIntroToken, reply)
        if (granted := _lifetime(token.jwt)) + SECOND < request.get("TTL", 0):
            detail = f"The servers' max_identity_ttl limits it to {format_duration(granted)}."
            self.warn("Nomad shortened the token's ttl", detail, ("ttl",))
        return token
