"""Waiting until the provider's region has its copy of a write.

In a federation, the authoritative region carries out the writes of ACL objects, namespaces, node
pools and quotas, and the others copy them a moment later. Reads stay in the provider's region.
Indexes differ from region to region, but an object's hash is the same in all.
"""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from nomad_provider.client.endpoints import endpoint_of
from nomad_provider.client.errors import MissingError, RequestError, SuppressForbidden
from nomad_provider.client.request import INDEX_HEADER, Reply, Request
from nomad_provider.client.waiting import Deadline
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice

#: Nomad pauses its copying for 30 s after an error.
LONGEST_WAIT = 60.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_OWN_REGION = ""
STALLED = Notice(
    "This region has not copied a write from the authoritative one",
    "The write succeeded, but the provider's region does not have it yet, so the next plan would "
    "repeat it. Check the servers' replication_token and their logs before you plan again.",
)


class Replication:
    """`read` gets a path in the named region, or to the provider's if the name is empty."""

    def __init__(
        self,
        read: Callable[[str, str], Any],
        ask_for_regions: Callable[[], Future[list[str]]],
        sleep: Callable[[float], None],
    ) -> None:
        self._read, self._ask_for_regions, self._sleep = read, ask_for_regions, sleep
        self._authoritative = ""
        #: The last wait ran out. Until a copy does arrive, no other write waits.
        self.stalled = False

    @property
    def _candidates(self) -> list[str]:
        """The regions that may be the authoritative one."""
        return [self._authoritative] if self._authoritative else self._ask_for_regions().result()

    def prepare(self, write: Request) -> None:
        """Ask for the regions while the write is under way."""
        if endpoint_of(write).copied_to:
            self._ask_for_regions()

    def await_copy(self, request: Request, written: Any, reply: Reply) -> None:
        """Nothing may fail a write that has succeeded, so any trouble only ends the wait."""
        if not (template := endpoint_of(request).copied_to):
            return
        with suppress(ProviderError):
            if not self.is_federated():
                return
            if request.method == "DELETE":
                self._await(lambda: self._find(request.path) is None)
                return
            path = _fill(template, written or request.body)
            if original := written or self._original(path, reply.headers.get(INDEX_HEADER)):
                self._await(lambda: _hashes(self._find(path)) == _hashes(original))

    def catch_up(self, request: Request) -> None:
        """After a lost reply, wait until this region shows the write if any region has done it."""
        endpoint = endpoint_of(request)
        is_local_token = (request.body or {}).get("Global") is False
        if not endpoint.copied_to or is_local_token or not self.is_federated():
            return
        path = endpoint.listed_at or (
            _fill(endpoint.copied_to, request.body) if request.body else request.path
        )

        def agrees(region: str) -> bool:
            with SuppressForbidden():
                return _hashes(self._find(path, region)) == _hashes(self._find(path))
            return True  # a region that refuses this token has not done its write

        if not self._await(lambda: all(map(agrees, self._candidates))):
            raise ProviderError(
                "The regions do not agree",
                f"The reply to {request} was lost. The provider cannot tell whether the write "
                "happened, because its region has not copied the latest changes of the others. "
                "Check the servers' replication_token and their logs.",
            )

    def is_federated(self) -> bool:
        return len(self._ask_for_regions().result()) > 1

    def _original(self, path: str, index: str | None) -> Any:
        """Return what a write stored. It is in the region where it has that write's index."""
        regions, found = self._candidates, {}
        for region in regions:
            with suppress(RequestError):  # a region that is down need not be the one
                found[region] = self._find(path, region)
        matches = [r for r, copy in found.items() if copy and str(copy["ModifyIndex"]) == index]
        if len(matches) == 1 and len(found) == len(regions):
            self._authoritative = matches[0]
        # An older copy may have the same index by chance. If it differs, ours is that one.
        ours = _hashes(self._find(path)) if len(matches) > 1 else None
        return next((found[r] for r in matches if _hashes(found[r]) != ours), None)

    def _find(self, path: str, region: str = _OWN_REGION) -> Any:
        try:
            return self._read(path, region)
        except MissingError:
            return None

    def _await(self, condition: Callable[[], bool]) -> bool:
        until, pause = Deadline(0 if self.stalled else LONGEST_WAIT), _FIRST_PAUSE
        while not (met := condition()) and until.remaining:
            self._sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
        self.stalled = not met
        return met


def _fill(template: str, document: dict[str, Any]) -> str:
    start, _, key = template.removesuffix("}").partition("{")
    return start + quote(document[key], safe="")


def _hashes(found: Any) -> set[tuple[str, str]]:
    """Describe an object, a list or nothing, in the same way in every region."""
    documents = found if isinstance(found, list) else filter(None, [found])
    # Local tokens are never copied, and the HTTP API cannot list only the global ones.
    copied = (each for each in documents if each.get("Global") is not False)
    return {(each.get("AccessorID") or each.get("ID", ""), each.get("Hash")) for each in copied}
