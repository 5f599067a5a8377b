"""Telling a cluster whose ACLs are not bootstrapped from one that refuses a token."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nomad_provider.client.errors import NomadError, NotBootstrappedError, RequestError
from nomad_provider.client.request import Request

ALREADY_DONE = ("ACL bootstrap already done", "Invalid bootstrap reset index")
_OWN_TOKEN = Request("GET", "/v1/acl/token/self", {})
# No read tells whether a cluster is bootstrapped. A bootstrap with a malformed token always
# fails, and its error does tell.
_QUESTION = Request("PUT", "/v1/acl/bootstrap", {}, {"BootstrapSecret": "only-asking"})

Send = Callable[[Request], Any]


def is_bootstrapped(send: Send) -> bool:
    try:
        send(_QUESTION)
    except NomadError as error:
        if error.says("invalid acl token"):
            return False
        if not error.says(*ALREADY_DONE):
            raise
    return True


class BootstrapCheck:
    """`send` makes one try."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._is_ruled_out = False

    def explain(self, refusal: NomadError) -> NomadError:
        """Return the real cause of a refused token. If in doubt, that is the refusal itself."""
        if self._is_ruled_out:
            return refusal
        try:
            if not (self._knows_token() or is_bootstrapped(self._send)):
                return NotBootstrappedError(refusal)
        except RequestError as error:
            # Without a leader, a new server refuses every token that it checks itself.
            if isinstance(error, NomadError) and error.says("No cluster leader"):
                return error
        self._is_ruled_out = True
        return refusal

    def _knows_token(self) -> bool:
        with suppress(NomadError):
            return bool(self._send(_OWN_TOKEN)["AccessorID"] != "anonymous")
        return False
