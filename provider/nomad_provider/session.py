"""What the calls of one Terraform run share."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from nomad_provider.client import Nomad
from nomad_provider.client.login import log_in
from nomad_provider.client.settings import resolve
from nomad_provider.client.waiting import Interruption
from nomad_provider.lifecycle.ledger import Ledger
from nomad_schemas.core import known
from nomad_schemas.provider import ProviderConfig

T = TypeVar("T")


class Session:
    def __init__(self) -> None:
        self.interruption = Interruption()
        #: None until the provider block is known in full. Until then nothing is contacted.
        self.nomad: Nomad | None = None
        self.ledger = Ledger(self.interruption.sleep)
        self._kept: dict[object, Any] = {}

    def configure(self, config: ProviderConfig) -> None:
        if known(config):
            nomad = Nomad(resolve(config, os.environ), self.interruption)
            if config.auth_jwt:
                log_in(nomad, config.auth_jwt)
            self.nomad = nomad

    def kept(self, kind: Callable[[Nomad], T]) -> T | None:
        """Return this run's one object of a kind, such as a type's memory of Nomad's answers."""
        if self.nomad and kind not in self._kept:
            self._kept.setdefault(kind, kind(self.nomad))
        return self._kept.get(kind)

    def close(self) -> None:
        self.interruption.close()
        if self.nomad:
            self.nomad.close()
