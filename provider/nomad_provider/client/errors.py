"""What a failed request means, in words for the user."""

import re
import time
from collections.abc import Iterable

from nomad_provider.client.endpoints import endpoint_of
from nomad_provider.client.request import INDEX_HEADER, Reply, Request
from nomad_provider.diagnostics.errors import NotFoundError, ProviderError

# Nomad explains at length with a 400 or a 500. With other statuses, a long text is a proxy's.
_LONGEST_EXPLANATION, _LONGEST_QUOTE = 4000, 300
# Masking a short credential, such as "token", would also hide Nomad's own words.
_SHORTEST_MASKED = 12

# With these errors, Nomad has refused the request before doing anything.
_NOT_STARTED = (
    "No cluster leader",
    "node is not the leader",
    "Not ready to serve consistent",
    "timed out enqueuing operation",
    "no servers",
    "rpc error: failed to get conn",
    "rpc error: lead thread",
    # The leader of a new cluster makes these in its first seconds.
    "keyring has not been initialized yet",
    "scheduler config not initialized yet",
    "cluster ID not ready yet",
)
# These errors can come before or after a write is committed.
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


class RequestError(ProviderError):
    #: Trying again may help.
    transient = False
    #: The request may have been carried out.
    ambiguous = False
    #: The seconds that the reply asks us to wait.
    retry_after = 0.0


class UnreachableError(RequestError):
    """No reply came from Nomad."""

    def __init__(self, address: str, cause: str, *, transient: bool, ambiguous: bool) -> None:
        super().__init__("Cannot reach Nomad", f"{address}: {cause}.")
        self.transient, self.ambiguous = transient, ambiguous


class TlsError(UnreachableError):
    """The port is open, but the two sides do not agree on TLS."""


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

    @property
    def refuses_token(self) -> bool:
        return _refuses_token(self.status, self.text)

    @property
    def may_be_from_a_proxy(self) -> bool:
        """Tell whether a proxy may answer like this when a path does not lead to Nomad."""
        is_nomads = self.status in (400, 409, 500, 501) and self.text
        is_understood = self.refuses_token or isinstance(self, MissingError | RateLimitError)
        return not (is_nomads or is_understood)

    def says(self, *fragments: str) -> bool:
        """Tell whether the reply holds any of these. Nomad prefixes its messages freely."""
        return any(fragment.lower() in self.text.lower() for fragment in fragments)


class MissingError(NomadError, NotFoundError):
    """Nomad itself says that the object does not exist."""


class NotBootstrappedError(NomadError):
    """A refused token, on a cluster that has no tokens at all."""

    def __init__(self, refusal: NomadError) -> None:
        reply = refusal.detail.partition("\n\n")[0]
        detail = (
            f"{reply}\n\nNo token works until the ACLs are bootstrapped. If they were before, the "
            "servers have lost their data, and the bootstrap is gone. The state is kept.\n\n"
            "Bootstrap the cluster first, then apply again. If the configuration has a "
            "nomad_acl_bootstrap, the other resources need depends_on for it, and this command "
            "applies it alone. Replace NAME with its name.\n\n"
            "  terraform apply -target=nomad_acl_bootstrap.NAME"
        )
        super().__init__("The cluster is not bootstrapped", detail, refusal.status, refusal.text)


class RateLimitError(NomadError):
    """A 429. It shows that the address is up, and that the request was not carried out."""


class SuppressForbidden:
    """Like `contextlib.suppress`, for a request that a narrow token has to do without."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, NomadError) and error.status == 403


class SuppressSaying:
    """Like `contextlib.suppress`, for a refusal that holds any of these words."""

    def __init__(self, *fragments: str) -> None:
        self._fragments = fragments

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, NomadError) and error.says(*self._fragments)


def refusal(address: str, request: Request, reply: Reply, credentials: Iterable[str]) -> NomadError:
    """Explain a reply that is not what we asked for."""
    error = _explain(address, request, reply, credentials)
    error.retry_after = seconds_to_wait(reply.headers.get("Retry-After", ""))
    return error


def seconds_to_wait(retry_after: str) -> float:
    """Read the header, which holds seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz  # slow to import, but urllib3 has done so

    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else 0.0
    except (ValueError, OverflowError):  # a year that no calendar has
        return 0.0


def _explain(
    address: str, request: Request, reply: Reply, credentials: Iterable[str]
) -> NomadError:
    status, text = reply.status, reply.body.decode("utf-8-sig", "replace").strip()
    for credential in credentials:  # some proxies quote the request's headers
        if len(credential) >= _SHORTEST_MASKED:
            text = text.replace(credential.removeprefix("Basic "), "(sensitive)")
    where = f"{request} at {address} answered {status}"
    if 300 <= status < 400:
        target = reply.headers.get("Location", "").partition("?")[0]
        detail = (
            f"{where}, a redirect to {target}. The provider does not follow it, because that would "
            "send your token there. If it leads to Nomad, set address to it."
        )
        return NomadError("Nomad's address redirects elsewhere", detail, status, "")
    if status == 429:
        wait = reply.headers.get("Retry-After")
        detail = (
            f"{where}{f' with Retry-After: {wait[:40]}' if wait else ''}. The provider slowed "
            "down, but was still refused. Raise the limit of the gateway in front of Nomad, or "
            "apply again later."
        )
        return RateLimitError("Too many requests", detail, status, "")
    if text.startswith("<") or status < 300:
        detail = (
            f"{where} with {_foreign_content(text)}. "
            "Check the address, and any proxy or login page in front of Nomad."
        )
        return NomadError("The reply is not from Nomad", detail, status, "")
    quote = _shorten(text, _LONGEST_EXPLANATION if status in (400, 500) else _LONGEST_QUOTE)
    detail = f"{where}: {quote}" if text else f"{where}."
    # A proxy's 404 has neither Nomad's index nor its words, and must not empty the state.
    if status == 404 and (INDEX_HEADER in reply.headers or re.fullmatch(_MISSING_OBJECT, text)):
        return MissingError("Not found in Nomad", detail, status, text)
    summary, advice = _diagnose(request, status, text)
    return NomadError(summary, f"{detail}\n\n{advice}".strip(), status, text)


def _foreign_content(text: str) -> str:
    if text.startswith("<"):
        return "HTML"
    if text.startswith(("{", "[", "null")):
        return "JSON that is not what was asked for"
    return "something other than JSON"


def _shorten(text: str, length: int) -> str:
    """Cut between words: half of a secret is harder to recognise and mask."""
    return text if len(text) <= length else f"{text[:length].rpartition(' ')[0]} ..."


def _refuses_token(status: int, text: str) -> bool:
    return status in (403, 500) and text.endswith(_BAD_TOKEN)


def _diagnose(request: Request, status: int, text: str) -> tuple[str, str]:
    endpoint = endpoint_of(request)
    if status == 401:
        return "The credentials were refused", "Check http_auth (or NOMAD_HTTP_AUTH) and headers."
    if _refuses_token(status, text):
        return "Nomad refused the credentials", (
            f"To {endpoint.operation}, Nomad wants {endpoint.needs(request)}. "
            "Check secret_id (or NOMAD_TOKEN) and the token's policies."
        )
    if status == 403:
        return "The request was forbidden", (
            f"To {endpoint.operation}, Nomad wants {endpoint.needs(request)}. But Nomad refuses "
            "a token in other words than these, so also check any gateway in front of it."
        )
    if "ACL support disabled" in text:
        advice = "The cluster has ACLs turned off. Enable them in the acl block of each agent."
        return "This needs ACLs", advice
    if status == 501:
        return "This needs Nomad Enterprise", ""
    if status == 405 or (status == 404 and not text):
        advice = "The agent is too old to have this endpoint, or a proxy does not forward it."
        return "This needs a newer Nomad", advice
    if status in (502, 503, 504):
        return "Nomad is unavailable", "A gateway in front of Nomad probably cannot reach it."
    return "Nomad refused the request", ""
