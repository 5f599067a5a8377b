from contextlib import suppress

from nomad_provider.client import (
    Deadline,
    Json,
    NomadError,
    NotBootstrappedError,
    SuppressSaying,
    UnreachableError,
)
from nomad_provider.client.bootstrap import ALREADY_DONE
from nomad_provider.client.settings import TOKEN_HEADER
from nomad_provider.diagnostics.errors import NotFoundError, ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Imports, LeavesObjects
from nomad_schemas.acl.bootstrap import CREATE_LIMIT, AclBootstrap
from nomad_schemas.core import UNKNOWN, from_api, known
from nomad_schemas.timeouts import seconds_allowed

_BOOTSTRAP = "/v1/acl/bootstrap"
_TOKEN = "/v1/acl/token/{}"
_TOKEN_REFUSED = ("ACL token not found", "ACL token expired", "Permission denied")
_SECONDS_TO_SPREAD = 5


def _secret(bootstrap: AclBootstrap) -> str:
    return bootstrap.secret_id_wo.removeprefix("\ufeff").strip()


def _too_late() -> ProviderError:
    return ProviderError(
        "The cluster was bootstrapped with another token",
        "secret_id_wo is not one of its management tokens, and Nomad bootstraps only once. "
        "Supply a management token that works, or have an operator reset the bootstrap.",
        ("secret_id_wo",),
    )


class AclBootstraps(
    Resource[AclBootstrap],
    Imports[AclBootstrap],
    LeavesObjects[AclBootstrap],
    name="nomad_acl_bootstrap",
):
    def plan(self, change: Change[AclBootstrap]) -> None:
        if not change.writes:
            return
        change.set(id=UNKNOWN)
        # The same apply may make the cluster.
        if known(change.config.secret_id_wo) and self.nomad.startup.is_up():
            with suppress(NomadError, UnreachableError):
                if not self._management_token(change.config) and self.nomad.is_bootstrapped():
                    raise _too_late()

    def read(self, state: AclBootstrap) -> AclBootstrap:
        """Revoking the token does not undo the bootstrap, and the provider may have no token."""
        with SuppressSaying(*_TOKEN_REFUSED):
            self.nomad.get(_TOKEN, state.id)
            return state
        if not self.nomad.is_bootstrapped():
            raise NotFoundError("The cluster is not bootstrapped")
        return state

    def imported(self, stub: AclBootstrap) -> AclBootstrap:
        return from_api(AclBootstrap, self.nomad.get(_TOKEN, stub.id))

    def create(self, plan: AclBootstrap) -> AclBootstrap:
        startup = self.nomad.startup
        startup.wait()
        limit = seconds_allowed(plan.timeouts, "create", CREATE_LIMIT)
        startup.wait_until(Deadline(limit), "create in the timeouts block")
        written, headers = self.write(plan), {TOKEN_HEADER: _secret(plan)}
        # An agent checks some requests itself, and learns of the token after the leader does.
        with suppress(ProviderError):  # the write is done, so nothing may fail it now
            self.nomad.retry(
                lambda: self.nomad.get("/v1/agent/self", headers=headers),
                on=_TOKEN_REFUSED,
                until=Deadline(_SECONDS_TO_SPREAD),
            )
        return written

    def write(self, plan: AclBootstrap) -> AclBootstrap:
        secret = _secret(plan)
        self.report.conceal(secret)
        with SuppressSaying(*ALREADY_DONE):
            token = self.nomad.put(_BOOTSTRAP, body={"BootstrapSecret": secret})
            return from_api(AclBootstrap, token, plan)
        if not (token := self._management_token(plan)):
            raise _too_late()
        return from_api(AclBootstrap, token, plan)

    def removes_object(self, state: AclBootstrap) -> bool:
        return False  # the token may be the only way into the cluster

    def _management_token(self, bootstrap: AclBootstrap) -> Json | None:
        try:
            token: Json = self.nomad.get(_TOKEN, "self", headers={TOKEN_HEADER: _secret(bootstrap)})
        except NomadError as error:
            if isinstance(error, NotBootstrappedError) or not error.says(*_TOKEN_REFUSED):
                raise
            return None
        return token if token["Type"] == "management" else None
