"""What a failed request means, in words for the user."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nomad_provider.errors import NotFoundError, ProviderError

INDEX_HEADER = "X-Nomad-Index"
# Nomad explains at length with a 400 or a 500. With other statuses, a long text is a proxy's.
_LONGEST_EXPLANATION, _LONGEST_QUOTE = 4000, 300
# A placeholder such as "token" would blank out Nomad's own words.
_SHORTEST_MASKED = 12

# Nomad turned these away before doing anything.
_NOT_STARTED = (
    "No cluster leader",
    "node is not the leader",
    "Not ready to serve consistent",
    "timed out enqueuing operation",
    "no servers",
    "rpc error: failed to get conn",
    "rpc error: lead thread",
)
# These may have struck before or after a write was committed.
_INTERRUPTED = (
    "leadership lost",
    "leadership transfer",
    "raft is already shutdown",
    "rpc error: EOF",
    "rpc error: unexpected EOF",
    "rpc error: connection reset",
    "rpc error: i/o deadline",
    "rpc error: keepalive timeout",
    "rpc error: msgpack decode",
    "rpc error: read tcp",
    "rpc error: write tcp",
    "rpc error: session shutdown",
    "rpc error: shutdown",
    "rpc error: stream closed",
)
_BAD_TOKEN = ("Permission denied", "ACL token not found", "ACL token expired", "token is invalid")
_MISSING_OBJECT = (
    r"(?i)(job( source)?|acl [-\w ]+|namespace|node( pool)?|variable|volume|plugin|deployment"
    r"|eval|alloc|quota|(sentinel )?policy) not found"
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
        return any(fragment.lower() in self.text.lower() for fragment in fragments)


class MissingError(NomadError, NotFoundError):
    """Nomad itself says that the object does not exist."""


def refusal(address: str, request: str, reply: Reply, credentials: Iterable[str]) -> NomadError:
    """Explain a reply that is not the JSON we asked for."""
    status, text = reply.status, reply.body.decode("utf-8-sig", "replace").strip()
    for credential in credentials:  # some proxies quote the request's headers
        if len(credential) >= _SHORTEST_MASKED:
            text = text.replace(credential.removeprefix("Basic "), "(sensitive)")
    where = f"{request} at {address} answered {status}"
    if 300 <= status < 400:
        target = reply.headers.get("Location", "").partition("?")[0]
        detail = f"{where}, a redirect to {target}. Credentials are not sent on: set the address."
        return NomadError("Nomad's address redirects elsewhere", detail, status, "")
    if text.startswith("<") or status < 300:
        detail = (
            f"{where} with {'HTML' if text.startswith('<') else 'something other than JSON'}. "
            "Check the address, and any proxy or login page in front of Nomad."
        )
        return NomadError("The reply is not from Nomad", detail, status, "")
    quote = text[: _LONGEST_EXPLANATION if status in (400, 500) else _LONGEST_QUOTE]
    detail = f"{where}: {quote}" if text else f"{where}."
    # A proxy's 404 has neither Nomad's index nor its words, and must not empty the state.
    if status == 404 and (INDEX_HEADER in reply.headers or re.fullmatch(_MISSING_OBJECT, text)):
        return MissingError("Not found in Nomad", detail, status, text)
    summary, advice = _diagnose(status, text)
    return NomadError(summary, f"{detail}\n\n{advice}".strip(), status, text)


def _diagnose(status: int, text: str) -> tuple[str, str]:
    if status == 401:
        return "The credentials were refused", "Check http_auth (or NOMAD_HTTP_AUTH) and headers."
    if status in (403, 500) and text.endswith(_BAD_TOKEN):
        advice = "Check secret_id (or NOMAD_TOKEN) and the token's policies."
        return "Nomad refused the credentials", advice
    if "ACL support disabled" in text:
        return "This needs ACLs, which the cluster has off", "Enable them in its agents' acl block."
    if status == 501:
        return "This needs Nomad Enterprise", ""
    if status == 405 or (status == 404 and not text):
        advice = "The agent does not serve this endpoint, or a proxy does not pass it on."
        return "This needs a newer Nomad", advice
    if status in (429, 502, 503, 504):
        return "Nomad is unavailable", ""
    return "Nomad refused the request", ""
