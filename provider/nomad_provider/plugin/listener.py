"""The gRPC server. A launch that is asked only for the schema loads nothing more."""

from collections.abc import Iterator
from queue import SimpleQueue
from threading import Event, Lock
from typing import TYPE_CHECKING, Any

from nomad_provider.plugin import prebuilt
from nomad_provider.plugin.certificate import Credentials
from nomad_provider.support.imports import postponed

with postponed(
    *("asyncio", "grpc.aio", "grpc_tools", "inspect", "pkgutil", "socket", "traceback"),
    typing_extensions={"override": lambda method: method},  # it only informs type checkers
):
    from concurrent.futures import ThreadPoolExecutor

    import grpc
    import grpc._server  # or grpc.server() would import it, outside this block

if TYPE_CHECKING:
    from nomad_provider.plugin.service import Service

# Far above any -parallelism in use, so that StopProvider always finds a free thread.
_MOST_CALLS = 1024
_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
_GRACE_SECONDS = 10
# An empty reply is the whole answer: there are no functions, and nothing to close.
_EMPTY = ("GetFunctions", "CloseEphemeralResource")
_RARELY_USED = ("calendar", "google.protobuf.internal.python_message", "ipaddress", "random")


class Listener(grpc.GenericRpcHandler):
    def __init__(self) -> None:
        self.shut_down = Event()
        self._service: Service | None = None
        self._loading = Lock()
        self._threads = ThreadPoolExecutor(_MOST_CALLS)
        self._server = grpc.server(self._threads, [self], options=_OPTIONS)

    def start(self, address: str, credentials: Credentials | None = None) -> int:
        """Listen at `unix:PATH`, or at `HOST:0`. Return the port that was free."""
        if credentials:
            key, certificate, _ = credentials
            # Any local user can reach a port, so its client must have these same credentials.
            is_port = not address.startswith("unix:")
            tls = grpc.ssl_server_credentials(
                [(key, certificate)], certificate if is_port else None, require_client_auth=is_port
            )
            port = self._server.add_secure_port(address, tls)
        else:
            port = self._server.add_insecure_port(address)
        self._server.start()
        return port

    def finish_calls(self) -> None:
        """Cut waits short and let calls reply, so that what they have written reaches the state."""
        self._stop()
        self._server.stop(_GRACE_SECONDS).wait()

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        answer = grpc.unary_unary_rpc_method_handler
        match details.method.split("/")[1:]:
            case "plugin.GRPCController", "Shutdown":
                return answer(self._shut_down)
            case "tfplugin6.Provider", method if method in prebuilt.SUFFIXES:
                return answer(lambda *_: prebuilt.reply(method))
            case "tfplugin6.Provider", "StopProvider":
                return answer(lambda *_: self._stop())
            case "tfplugin6.Provider", method if method in _EMPTY:
                return answer(lambda *_: b"")
            case "tfplugin6.Provider", method if method in self._loaded().methods:
                return answer(lambda request, _: self._loaded().call(method, request))
            case "tfplugin6.Provider", method if method in self._loaded().streams:
                return grpc.unary_stream_rpc_method_handler(
                    lambda request, _: self._events(method, request)
                )
        return None

    def _events(self, method: str, request: bytes) -> Iterator[bytes]:
        """Run the call in another thread, so that it can send an event from within a wait."""
        events: SimpleQueue[bytes | None] = SimpleQueue()
        call = self._threads.submit(self._loaded().stream, method, request, events.put)
        call.add_done_callback(lambda _: events.put(None))
        while (event := events.get()) is not None:
            yield event
        call.result()

    def _loaded(self) -> "Service":
        with self._loading:
            if self._service is None:
                with postponed(*_RARELY_USED):
                    from nomad_provider.plugin.service import Service
                self._service = Service()
            return self._service

    def _stop(self) -> bytes:
        self._loaded().stop()
        return b""

    def _shut_down(self, _: bytes, context: grpc.ServicerContext) -> bytes:
        context.add_callback(self.shut_down.set)  # once the reply is on its way
        return b""
