"""What the calls of one provider block share, in one process."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any, TypeVar

from nomad_provider.client import Nomad
from nomad_provider.client.login import log_in
from nomad_provider.client.settings import resolve
from nomad_provider.client.waiting import Interruption
from nomad_provider.diagnostics.errors import NotConfiguredError, ProviderError
from nomad_provider.lifecycle.peers import Peers
from nomad_schemas.core import known
from nomad_schemas.provider import ProviderConfig

T = TypeVar("T")


class Session:
    def __init__(self) -> None:
        self.interruption = Interruption()
        #: None until the provider block is known in full. Until then nothing is contacted.
        self.nomad: Nomad | None = None
        self.waits_for_cluster = False
        self.peers = Peers()
        #: Values that this run puts into jobs, and that Nomad may quote to any other resource.
        self.secrets = set[str]()
        self._kept: dict[object, Any] = {}

    def configure(self, config: ProviderConfig) -> None:
        # A plan whose address is unknown must promise no more than the plan during apply.
        self.waits_for_cluster = config.wait_for_cluster is not None
        if known(config):
            nomad = Nomad(resolve(config, os.environ), self.interruption)
            if auth := config.auth_jwt:
                nomad.startup.when_up(lambda: log_in(nomad, auth))
            self.nomad = nomad

    def for_new_object(self) -> "Session":
        """Return the session in which to plan a create, which does not wait for the cluster."""
        if not (self.nomad and self.nomad.startup.seconds) or self.nomad.startup.is_up():
            return self
        without_cluster = copy(self)
        without_cluster.nomad, without_cluster._kept = None, {}
        return without_cluster

    def await_cluster(self) -> None:
        """Wait before a handler starts its own timeouts. Its first request reports a failure."""
        if self.nomad:
            with suppress(ProviderError):
                self.nomad.startup.wait()

    def connection(self) -> Nomad:
        if self.nomad is None:
            raise NotConfiguredError
        return self.nomad

    def kept(self, kind: Callable[[Nomad], T]) -> T:
        """Return this run's one object of a kind, such as a type's memory of Nomad's answers."""
        own: T = self._kept.get(kind) or self._kept.setdefault(kind, kind(self.connection()))
        return own
