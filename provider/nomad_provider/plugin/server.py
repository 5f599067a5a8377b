"""The gRPC server, from launch to exit."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import gettempdir, mkdtemp
from typing import Any, NoReturn

import grpc

from nomad_provider.plugin.handshake import announcement
from nomad_provider.plugin.service import Service

# Far above any -parallelism in use, so that StopProvider always finds a free thread.
_MOST_CALLS = 1024
_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
_LONGEST_TEMP_FOLDER = 70  # a socket's whole path must fit in about 104 bytes
_PARENT_CHECK_SECONDS = 0.25


class _Router(grpc.GenericRpcHandler):
    def __init__(self, finished: threading.Event) -> None:
        self._service = Service()
        self._finished = finished

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        interface, _, method = details.method.rpartition("/")
        if (interface, method) == ("/plugin.GRPCController", "Shutdown"):
            return grpc.unary_unary_rpc_method_handler(self._shut_down)
        if interface == "/tfplugin6.Provider" and self._service.serves(method):
            return grpc.unary_unary_rpc_method_handler(
                lambda request, _: self._service.call(method, request)
            )
        return None

    def _shut_down(self, _: bytes, context: grpc.ServicerContext) -> bytes:
        context.add_callback(self._finished.set)  # once the reply is on its way
        return b""


def serve() -> NoReturn:
    """Serve the Terraform process that launched us, and end with it."""
    # Ctrl-C reaches the whole process group. Terraform tells us through StopProvider instead.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent, finished = os.getppid(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: finished.set())
    server = grpc.server(ThreadPoolExecutor(_MOST_CALLS), [_Router(finished)], options=_OPTIONS)
    # grpcio cannot check Terraform's client certificate, so the folder's mode keeps others out.
    temp = gettempdir() if len(os.fsencode(gettempdir())) <= _LONGEST_TEMP_FOLDER else "/tmp"
    folder = mkdtemp(prefix="nomad-provider-", dir=temp)
    socket_path = os.path.join(folder, "socket")
    try:
        certificate = _listen(server, f"unix:{socket_path}")
        server.start()
        print(announcement(socket_path, certificate), flush=True)
        while not finished.wait(_PARENT_CHECK_SECONDS) and os.getppid() == parent:
            pass
    finally:
        with suppress(FileNotFoundError):
            os.unlink(socket_path)
        os.rmdir(folder)
    os._exit(0)  # Terraform waits for the exit, and an orderly one takes 50 ms


def _listen(server: grpc.Server, address: str) -> bytes:
    if not os.environ.get("PLUGIN_CLIENT_CERT"):  # TF_DISABLE_PLUGIN_TLS
        server.add_insecure_port(address)
        return b""
    from nomad_provider.plugin.certificate import new_identity

    key, certificate, der = new_identity()
    server.add_secure_port(address, grpc.ssl_server_credentials([(key, certificate)]))
    return der
