from contextlib import suppress

from nomad_provider.base import Resource
from nomad_provider.client import Json, NomadError, UnreachableError
from nomad_provider.client.settings import TOKEN_HEADER
from nomad_provider.errors import NotFoundError, ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_schemas.acl.bootstrap import AclBootstrap
from nomad_schemas.core import UNKNOWN, from_api, known

_BOOTSTRAP = "/v1/acl/bootstrap"
_TOKEN = "/v1/acl/token/{}"
_ALREADY_DONE = ("ACL bootstrap already done", "Invalid bootstrap reset index")
_TOKEN_REFUSED = ("ACL token not found", "ACL token expired", "Permission denied")


def _secret(bootstrap: AclBootstrap) -> str:
    return bootstrap.secret_id_wo.removeprefix("\ufeff").strip()


def _too_late() -> ProviderError:
    return ProviderError(
        "The cluster was bootstrapped with another token",
        "secret_id_wo is not one of its management tokens, and Nomad bootstraps only once. "
        "Supply a management token that works, or have an operator reset the bootstrap.",
        ("secret_id_wo",),
    )


class AclBootstraps(Resource[AclBootstrap], name="nomad_acl_bootstrap"):
    def plan(self, change: Change[AclBootstrap]) -> None:
        if not change.writes:
            return
        change.set(id=UNKNOWN)
        if known(change.config.secret_id_wo):
            with suppress(NomadError, UnreachableError):  # the same apply may make the cluster
                if not self._management_token(change.config) and self._is_bootstrapped():
                    raise _too_late()

    def read(self, state: AclBootstrap) -> AclBootstrap:
        """Revoking the token does not undo the bootstrap, and the provider may have no token."""
        try:
            self.nomad.get(_TOKEN, state.id)
        except NomadError as error:
            if not error.says(*_TOKEN_REFUSED):
                raise
            if not self._is_bootstrapped():
                raise NotFoundError("The cluster is not bootstrapped") from error
        return state

    def imported(self, stub: AclBootstrap) -> AclBootstrap:
        return from_api(AclBootstrap, self.nomad.get(_TOKEN, stub.id))

    def write(self, plan: AclBootstrap) -> AclBootstrap:
        secret = _secret(plan)
        self.report.conceal(secret)
        try:
            token = self.nomad.put(_BOOTSTRAP, body={"BootstrapSecret": secret})
        except NomadError as error:
            if not error.says(*_ALREADY_DONE):
                raise
            if not (token := self._management_token(plan)):
                raise _too_late() from error
        return from_api(AclBootstrap, token, plan)

    def removes_object(self, state: AclBootstrap) -> bool:
        return False  # the token may be the only way into the cluster

    def _management_token(self, bootstrap: AclBootstrap) -> Json | None:
        try:
            token: Json = self.nomad.get(_TOKEN, "self", headers={TOKEN_HEADER: _secret(bootstrap)})
        except NomadError as error:
            if not error.says(*_TOKEN_REFUSED):
                raise
            return None
        return token if token["Type"] == "management" else None

    def _is_bootstrapped(self) -> bool:
        """No read tells. A bootstrap with a malformed token always fails, and says which way."""
        try:
            self.nomad.ask(_BOOTSTRAP, body={"BootstrapSecret": "only-asking"})
        except NomadError as error:
            if error.says("invalid acl token"):
                return False
            if not error.says(*_ALREADY_DONE):
                raise
        return True
