"""One HTTP exchange over pooled connections. Loaded on first use: urllib3 is slow to import."""

import io
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection
from urllib3.util import parse_url

from nomad_provider import __version__
from nomad_provider.client.errors import TlsError, UnreachableError
from nomad_provider.client.proxies import proxy_for
from nomad_provider.client.request import Reply
from nomad_provider.client.settings import Settings
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host

# An agent allows 100 connections from one address, idle ones and other provider blocks' included.
MOST_CONNECTIONS, MOST_IDLE = 64, 16
_CONNECT_SECONDS = 10
_NAME_MISMATCHES = (62, 64)  # OpenSSL's codes for a host name and for an IP address
_DEFAULT_HEADERS = {
    "User-Agent": f"terraform-provider-nomad/{__version__}",
    "Accept-Encoding": "gzip",
}


class _UnixConnection(HTTPConnection):
    def __init__(self, *args: Any, socket_path: str, **options: Any) -> None:
        super().__init__(*args, **options)
        self._socket_path = socket_path

    def _new_conn(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(_CONNECT_SECONDS)
        try:
            connection.connect(self._socket_path)
        except OSError as error:
            connection.close()
            raise exceptions.NewConnectionError(self, "") from error
        return connection


class _UnixPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _UnixConnection


class Transport:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._slots = threading.Semaphore(MOST_CONNECTIONS)
        self._route = self._connect(settings.address)

    def _connect(self, origin: str) -> tuple[str, urllib3.PoolManager | _UnixPool]:
        """Return what goes before each path, and the connections that lead there."""
        options: dict[str, Any] = {"maxsize": MOST_IDLE}
        if origin.startswith("unix://"):
            if not host.HAS_UNIX_SOCKETS:
                raise ProviderError(
                    "A unix:// address does not work on Windows",
                    "Set address, or NOMAD_ADDR, to an http:// or https:// address of the agent.",
                )
            return "", _UnixPool("127.0.0.1", socket_path=origin.removeprefix("unix://"), **options)
        if origin.startswith("https://"):
            from nomad_provider.client import tls

            options["ssl_context"] = context = tls.context(self._settings)
            options["cert_reqs"] = context.verify_mode
            options["server_hostname"] = self._settings.config.tls_server_name or None
            urllib3.disable_warnings(exceptions.InsecureRequestWarning)  # skip_verify was asked for
        proxy = proxy_for(origin)
        return origin, _through(proxy, options) if proxy else urllib3.PoolManager(**options)

    def exchange(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: bytes | None,
        seconds: float,
    ) -> Reply:
        origin, connections = self._route
        fields = urllib3.HTTPHeaderDict(self._settings.headers)
        fields.update({k: v for k, v in _DEFAULT_HEADERS.items() if k not in fields}, **headers)
        if body:
            fields["Content-Length"] = str(len(body))
        with self._slots:
            started = time.monotonic()
            try:
                response = connections.urlopen(
                    method,
                    origin + self._settings.path_prefix + target,
                    # As a file it goes in pieces, and a slow upload is not taken for a hang.
                    body=body and io.BytesIO(body),
                    headers=fields,
                    timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=seconds),
                    retries=False,
                    redirect=False,
                )
                secure = _upgrade_to_tls(origin, response.get_redirect_location() or "")
            except exceptions.HTTPError as error:
                raise _explain(self._settings.address, error, time.monotonic() - started) from error
        if secure:
            self._route = self._connect(secure)
            return self.exchange(method, target, headers, body, seconds)
        return Reply(response.status, response.headers, response.data)


def _through(proxy: str, options: dict[str, Any]) -> urllib3.PoolManager:
    try:
        url = parse_url(proxy)
        credentials = unquote(url.auth or "")
        if url.scheme in ("socks5", "socks5h"):
            from urllib3.contrib.socks import SOCKSProxyManager

            user, _, password = credentials.partition(":")
            # As in Nomad's own client, the proxy is the one to look up the agent's name.
            return SOCKSProxyManager(f"socks5h://{url.netloc}", user, password, **options)
        login = urllib3.make_headers(proxy_basic_auth=credentials or None)
        return urllib3.ProxyManager(proxy, proxy_headers=login, **options)
    except exceptions.LocationValueError as error:
        raise ProviderError(
            "Invalid HTTP_PROXY or HTTPS_PROXY", "It must be an http://, https:// or socks5:// URL."
        ) from error


def _upgrade_to_tls(origin: str, location: str) -> str:
    """Return the new origin of the one kind of redirect that is followed: same host, to HTTPS."""
    if not (origin.startswith("http://") and location.startswith("https://")):
        return ""
    new = parse_url(location)
    return f"https://{new.netloc}" if new.host == parse_url(origin).host else ""


def _explain(address: str, error: exceptions.HTTPError, elapsed: float) -> UnreachableError:
    root: BaseException = error
    while deeper := root.__cause__ or root.__context__:
        root = deeper
    cause = (root.strerror or str(root)) if isinstance(root, OSError) else type(root).__name__
    kind, transient, ambiguous = UnreachableError, False, False
    if isinstance(error, exceptions.NewConnectionError | exceptions.ProxyError):
        transient = isinstance(root, ConnectionError | BlockingIOError)
    elif isinstance(error, exceptions.TimeoutError):
        cause = f"no answer within {elapsed:.0f} s"
        ambiguous = isinstance(error, exceptions.ReadTimeoutError)
    elif isinstance(root, ssl.SSLError) and not isinstance(root, ssl.SSLEOFError):
        kind, cause = TlsError, _explain_handshake(root)
    else:
        cause, transient, ambiguous = f"the connection broke ({cause})", True, True
    if proxy := proxy_for(address):
        address += f" (through the proxy {parse_url(proxy).netloc})"
    return kind(address, cause, transient=transient, ambiguous=ambiguous)


def _explain_handshake(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        misnamed = error.verify_code in _NAME_MISMATCHES
        setting = "tls_server_name" if misnamed else "ca_file or ca_pem"
        reason = error.verify_message.rstrip(".")
        return f"its TLS certificate is not trusted ({reason}). Check {setting}"
    reason = (error.reason or "unknown reason").lower().replace("_", " ")
    if "alert" in reason and ("certificate" in reason or "unknown ca" in reason):
        return f"it wants a trusted client certificate ({reason}). Check cert_file or cert_pem"
    return f"TLS failed ({reason}). Check that it serves HTTPS"
