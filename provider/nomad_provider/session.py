"""What the calls of one Terraform run share."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from hashlib import sha256
from typing import Any, TypeVar

from nomad_provider.client import Nomad
from nomad_provider.client.login import log_in
from nomad_provider.client.settings import resolve
from nomad_provider.client.waiting import Interruption
from nomad_provider.data_folder import data_folder
from nomad_provider.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.lifecycle.ledger import Ledger, new_ticket
from nomad_provider.plan_mark import PlanMark
from nomad_schemas.core import known
from nomad_schemas.provider import ProviderConfig

T = TypeVar("T")


def _name_of_run() -> str:
    """All provider blocks of a run are children of one CLI process, unless it has attached."""
    with suppress(OSError):
        if "TF_PLUGIN_MAGIC_COOKIE" in os.environ:
            return sha256(host.parent_name().encode()).hexdigest()[:16]
    return new_ticket()


class Session:
    def __init__(self, *, serves_terraform: bool = True) -> None:
        #: If not, as in an export, there is no run to join and nothing is written to disk.
        self._serves_terraform = serves_terraform
        self.interruption = Interruption()
        #: None until the provider block is known in full. Until then nothing is contacted.
        self.nomad: Nomad | None = None
        self.ledger = Ledger(sleep=self.interruption.sleep)
        #: Values that this run puts into jobs, and that Nomad may quote to any other resource.
        self.secrets = set[str]()
        self._kept: dict[object, Any] = {}
        #: Only with `wait_for_cluster`.
        self._plan_mark: PlanMark | None = None

    def join_run(self) -> None:
        """Share the ledger with the other processes that the same command has started."""
        if self._serves_terraform:
            self.ledger = Ledger(data_folder() / "runs" / _name_of_run(), self.interruption.sleep)

    def configure(self, config: ProviderConfig) -> None:
        self.join_run()
        if known(config):
            nomad = Nomad(resolve(config, os.environ), self.interruption)
            if auth := config.auth_jwt:
                nomad.startup.when_up(lambda: log_in(nomad, auth))
            if nomad.startup.seconds:
                self._plan_mark = PlanMark(f"{nomad.address} {nomad.settings.config.region}")
            self.nomad = nomad

    def for_new_object(self) -> "Session":
        """Return the session in which to plan a create, which does not wait for the cluster."""
        if not (self.nomad and self._plan_mark):
            return self
        if self._plan_mark.was_left:
            self.nomad.startup.wait()
        if self.nomad.startup.is_up():
            self._plan_mark.leave()
            return self
        without_cluster = copy(self)
        without_cluster.nomad, without_cluster._kept = None, {}
        return without_cluster

    def await_cluster(self) -> None:
        """Wait before a handler starts its own timeouts. Its first request reports a failure."""
        if self.nomad:
            with suppress(ProviderError):
                self.nomad.startup.wait()

    def begin_apply(self) -> None:
        if self._plan_mark:
            self._plan_mark.remove()
        self.await_cluster()

    def kept(self, kind: Callable[[Nomad], T]) -> T | None:
        """Return this run's one object of a kind, such as a type's memory of Nomad's answers."""
        if self.nomad and kind not in self._kept:
            self._kept.setdefault(kind, kind(self.nomad))
        return self._kept.get(kind)

    def close(self) -> None:
        self.interruption.close()
        if self.nomad:
            self.nomad.close()
