"""A loopback proxy in front of a real agent, which records requests and spoils chosen ones.

with FaultProxy(agent) as proxy:
    terraform.use(proxy)
    fault = proxy.inject(LOSE_REPLY, "PUT /v1/acl/token")
    ...
    assert fault.hits == 1 and len(proxy.seen("PUT /v1/acl/token")) == 1
"""

import json
import re
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ALWAYS = float("inf")
_FRAMING = ("connection", "content-length", "transfer-encoding")


@dataclass
class Answer:
    status: int
    body: str | bytes = ""
    headers: dict[str, str] = field(default_factory=dict)


#: What a fault does, besides giving an `Answer`. `FORWARD` only counts.
RESET, HANG, FORWARD = "reset", "hang", "forward"


@dataclass
class Landed:
    """Let Nomad carry out the request, and only then do this instead of passing on its reply."""

    then: Answer | str


LOSE_REPLY = Landed(RESET)


@dataclass
class Edited:
    """Pass Nomad's reply on, after this function has changed its JSON in place."""

    edit: Callable


class RateLimit:
    """Answer 429 to the requests beyond this many in a second, as a gateway does.

    The first second lasts until it is used up, so that a slow machine meets the limit too.
    """

    def __init__(self, per_second, retry_after="1"):
        self._refusal = Answer(
            429, "slow down", {"Retry-After": retry_after} if retry_after else {}
        )
        self._passed = deque(maxlen=per_second)
        self.refused = 0

    def decide(self):
        is_full = len(self._passed) == self._passed.maxlen
        if is_full and (not self.refused or time.monotonic() - self._passed[0] < 1):
            self.refused += 1
            return self._refusal
        self._passed.append(time.monotonic())
        return FORWARD


@dataclass
class Request:
    method: str
    target: str
    headers: HTTPMessage
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    def matches(self, pattern):
        """Match a regular expression against all of `METHOD /path`, with or without the query."""
        return any(re.fullmatch(pattern, f"{self.method} {t}") for t in (self.path, self.target))


@dataclass
class Fault:
    action: Answer | Landed | Edited | RateLimit | str
    pattern: str
    times: float
    skip: int
    hits: int = 0
    requests: list[Request] = field(default_factory=list)


class FaultProxy:
    """A context manager. `delay` is added to every request; `socket_path` listens there instead.

    What it does not define, such as `token` and `get`, is the agent's and bypasses the proxy.
    """

    def __init__(self, agent, *, delay=0.0, socket_path=None):
        self.agent, self.delay = agent, delay
        self.requests = []
        #: The sockets that clients hold open now, and the most that they ever held.
        self.connections, self.most_connections = set(), 0
        self.closing = threading.Event()
        self._faults = []
        self._lock = threading.Lock()
        if socket_path:
            self._server = _UnixServer(str(socket_path), _Relay)
            self.address = f"unix://{socket_path}"
        else:
            self._server = _Server(("127.0.0.1", 0), _Relay)
            self.address = f"http://127.0.0.1:{self._server.server_address[1]}"
        self._server.proxy = self

    def __getattr__(self, name):
        return getattr(self.agent, name)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def inject(self, action, pattern=".*", *, times=1, skip=0):
        """Spoil this many matching requests, after letting `skip` pass. Earlier faults go first."""
        fault = Fault(action, pattern, times, skip)
        self._faults.append(fault)
        return fault

    def heal(self):
        self._faults = []

    def seen(self, pattern):
        return [request for request in self.requests if request.matches(pattern)]

    def admit(self, request):
        """Record a request, and return what is to be done with it."""
        with self._lock:
            self.requests.append(request)
            self.most_connections = max(self.most_connections, len(self.connections))
            for fault in self._faults:
                if fault.hits < fault.times and request.matches(fault.pattern):
                    fault.skip -= 1
                    if fault.skip < 0:
                        fault.hits += 1
                        fault.requests.append(request)
                        limited = isinstance(fault.action, RateLimit)
                        return fault.action.decide() if limited else fault.action
        return FORWARD


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):  # the inherited one looks up a host name
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _UnixServer(_Server):
    address_family = socket.AF_UNIX


class _Relay(BaseHTTPRequestHandler):
    """Serves one client connection, over one connection to the agent."""

    protocol_version = "HTTP/1.1"

    def handle(self):
        self.proxy = self.server.proxy
        if self.connection.family == socket.AF_INET:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.upstream = HTTPConnection(urlsplit(self.proxy.agent.address).netloc)
        self.proxy.connections.add(self.connection)
        try:
            with suppress(ConnectionError):  # either side may hang up
                super().handle()
        finally:
            self.proxy.connections.discard(self.connection)
            self.upstream.close()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        action = self.proxy.admit(request)
        time.sleep(self.proxy.delay)
        if action == FORWARD:
            action = self._forward(request)
        elif isinstance(action, Landed):
            self._forward(request)
            action = action.then
        elif isinstance(action, Edited):
            action = self._edit(request, action.edit)
        if action == HANG:
            self.proxy.closing.wait()
        if isinstance(action, Answer):
            self._send(action)
        else:
            self._reset()

    do_PUT = do_POST = do_DELETE = do_GET  # noqa: N815

    def _forward(self, request):
        self.upstream.request(request.method, request.target, request.body, dict(request.headers))
        reply = self.upstream.getresponse()
        headers = {k: v for k, v in reply.getheaders() if k.lower() not in _FRAMING}
        return Answer(reply.status, reply.read(), headers)

    def _edit(self, request, edit):
        del request.headers["Accept-Encoding"]
        answer = self._forward(request)
        if answer.status == 200:
            edit(document := json.loads(answer.body))
            answer.body = json.dumps(document)
        return answer

    def _send(self, answer):
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response_only(answer.status)
        for name, value in {"Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True
