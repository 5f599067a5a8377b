"""Which cluster and region a provider block talks to. Two addresses may lead to one cluster."""

from collections.abc import Callable
from hashlib import sha256
from threading import Lock
from typing import Any

from nomad_provider.errors import CancelledError, ProviderError

_LEADER = "/v1/status/leader"


class Whereabouts:
    """`ask` makes one short try at a path in a region, which needs no token."""

    def __init__(self, ask: Callable[[str, str], Any], address: str, region: str) -> None:
        self._ask, self._address, self._region = ask, address, region
        self._found: tuple[str, str] | None = None
        self._finding = Lock()

    def cluster_and_region(self) -> tuple[str, str]:
        """Return a digest that all regions of a cluster share, and this region if it is known."""
        with self._finding:
            self._found = self._found or self._find()
            return self._found

    def _find(self) -> tuple[str, str]:
        mark, region = self._address, self._region
        try:
            regions = self._ask("/v1/regions", "")
            region = region or self._region_of_agent(regions)
            # The IDs of its signing keys are random, but a copy made from a snapshot has the same
            # ones. Nomad before 1.7 does not publish them.
            keys = self._ask("/.well-known/jwks.json", min(regions))["keys"]
            servers = self._ask("/v1/status/peers", min(regions))
            mark = f"{min((key['kid'] for key in keys), default='')} {sorted(servers)}"
        except CancelledError:
            raise
        except ProviderError:
            pass  # blocks with the same address still recognise each other
        return sha256(mark.encode()).hexdigest()[:16], region

    def _region_of_agent(self, regions: list[str]) -> str:
        if len(regions) == 1:
            return regions[0]
        leader = self._ask(_LEADER, "")
        return next((region for region in regions if self._ask(_LEADER, region) == leader), "")
