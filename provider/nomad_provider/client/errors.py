"""What a failed request means, in words for the user."""

from collections.abc import Mapping
from typing import NamedTuple

from nomad_provider.errors import NotFoundError, ProviderError

INDEX_HEADER = "X-Nomad-Index"
_LONGEST_QUOTE = 4000

# Nomad turned these away before doing anything.
_NOT_STARTED = ("No cluster leader", "node is not the leader", "Not ready to serve consistent")
# These may have struck before or after a write was committed.
_INTERRUPTED = (
    "leadership lost",
    "leadership transfer",
    "rpc error: EOF",
    "rpc error: stream closed",
    "rpc error: session shutdown",
    "rpc error: failed to get conn",
    "raft is already shutdown",
)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class RequestError(ProviderError):
    #: Trying again may help.
    transient = False
    #: The request may have been carried out.
    ambiguous = False


class UnreachableError(RequestError):
    """No reply came from Nomad."""

    def __init__(self, address: str, cause: str, *, transient: bool, ambiguous: bool) -> None:
        super().__init__("Cannot reach Nomad", f"{address}: {cause}.")
        self.transient, self.ambiguous = transient, ambiguous


class NomadError(RequestError):
    """Nomad, or something in front of it, refused a request."""

    def __init__(self, summary: str, detail: str, status: int, text: str) -> None:
        super().__init__(summary, detail)
        self.status = status
        #: The reply's own words.
        self.text = text
        self.ambiguous = status in (502, 503, 504) or (status == 500 and self.says(*_INTERRUPTED))
        self.transient = (
            self.ambiguous or status == 429 or (status == 500 and self.says(*_NOT_STARTED))
        )

    def says(self, *fragments: str) -> bool:
        """Tell whether the reply holds any of these. Nomad prefixes its messages freely."""
        return any(fragment in self.text for fragment in fragments)


class MissingError(NomadError, NotFoundError):
    """Nomad itself says that the object does not exist."""


def refusal(address: str, request: str, reply: Reply) -> NomadError:
    """Explain a reply that is not the JSON we asked for."""
    status, text = reply.status, reply.body.decode(errors="replace").strip()
    where = f"{request} at {address} answered {status}"
    if text.startswith("<") or status < 300:
        detail = (
            f"{where} with {'HTML' if text.startswith('<') else 'something other than JSON'}. "
            "Check the address, and any proxy or login page in front of Nomad."
        )
        return NomadError("The reply is not from Nomad", detail, status, "")
    if status < 400:
        target = reply.headers.get("Location", "").partition("?")[0]
        detail = f"{where}, a redirect to {target}. Credentials are not sent on: set the address."
        return NomadError("Nomad's address redirects elsewhere", detail, status, "")
    detail = f"{where}: {text[:_LONGEST_QUOTE]}" if text else f"{where}."
    # A proxy's 404 lacks the index, and must not drop objects from the state.
    if status == 404 and INDEX_HEADER in reply.headers:
        return MissingError("Not found in Nomad", detail, status, text)
    summary = "Nomad refused the request"
    if status in (401, 403):
        summary = "Nomad refused the credentials"
        detail += "\n\nCheck secret_id (or NOMAD_TOKEN) and the token's policies."
    elif status == 501:
        summary = "This needs Nomad Enterprise"
    elif status == 405 or (status == 404 and not text):
        summary = "This needs a newer Nomad"
        detail += "\n\nThe agent does not serve this endpoint."
    elif status in (429, 502, 503, 504):
        summary = "Nomad is unavailable"
    return NomadError(summary, detail, status, text)
