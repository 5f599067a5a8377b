"""Trading a JWT for an ACL token."""

from nomad_provider.client.errors import NomadError
from nomad_provider.client.nomad import Nomad
from nomad_provider.client.waiting import Deadline
from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.provider import AuthJwt

_REPLICATION_SECONDS = 60


def log_in(nomad: Nomad, auth: AuthJwt) -> None:
    request = {"AuthMethodName": auth.auth_method, "LoginToken": auth.login_token.strip()}
    try:
        nomad.use_token(nomad.put("/v1/acl/login", body=request)["SecretID"])
        # A global token is made in the authoritative region, and takes a moment to get here.
        nomad.retry(
            lambda: nomad.get("/v1/acl/token/self"),
            on=("not found", "Permission denied"),
            until=Deadline(_REPLICATION_SECONDS),
        )
    except NomadError as error:
        raise ProviderError(
            f'Cannot log in with the auth method "{auth.auth_method}"',
            f"{nomad.address} answered {error.status}: {error.text}"
            if error.text
            else error.detail,
            ("auth_jwt",),
        ) from error
