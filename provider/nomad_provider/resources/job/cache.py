"""Parsing and reading jobs, so that the next call about the same job need not ask again.

One process keeps this for its latest few dozen jobs. A restart loses only time. What it holds
serves a plan, or a write that check-and-set guards, and nothing else.
"""

from concurrent.futures import Future

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.client.errors import UnreachableError
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.jobspec.source import Source
from nomad_provider.operations.address import Address
from nomad_provider.resources.job.wanted import Wanted
from nomad_provider.support.recent import Recent


class JobCache:
    def __init__(self, nomad: Nomad) -> None:
        self.nomad, self.parser = nomad, Parser(nomad)
        #: The job that each refresh saw, by its address and its `JobModifyIndex`.
        self.refreshed = Recent[Json]()
        self._reads = Recent[Future[Json | None]]()

    def parse(self, source: Source, namespace: str | None, region: str = "") -> Wanted:
        """`namespace` is the argument's. `region` is where the job is, if it names none."""
        fixed = bool(self.nomad.settings.config.region)
        return Wanted(source, self.parser.parse(source), namespace, region, fixed_region=fixed)

    def parse_stored(self, source: Source, namespace: str | None) -> Wanted | None:
        """Parse a stored jobspec. Unlike a configured one, it is no error if it cannot be."""
        try:
            return self.parse(source, namespace or "default")
        except (CancelledError, UnreachableError):
            raise
        except ProviderError as error:
            if isinstance(error, NomadError) and error.transient:
                raise
            return None

    def start_reading(self, address: Address) -> None:
        """Read a job beside a plan's other requests. During apply, its write comes next."""
        self._reads.put(address, self.nomad.meanwhile(address.peek))

    def as_planned(self, address: Address) -> Json | None:
        """Return the job as the last plan call read it. None if the token may not read it."""
        read = self._reads.get(address)
        return read.result() if read else address.peek()
