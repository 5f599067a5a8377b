"""A provider of its own for one connection, as if Terraform had launched it.

Terraform connects anew wherever it would launch a provider: for each provider block, in each
phase. grpcio neither tells a Unix socket's clients apart nor says when one has gone, so each
connection is relayed to a gRPC server that has no other, in a process that ends with it.
"""

import signal
import socket
import socketserver
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from nomad_provider.host import host
from nomad_provider.plugin.handshake import private_socket
from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.server import PARENT_CHECK_SECONDS

_CHUNK_BYTES = 1 << 16


def serve_for_debugging(announce: Callable[[str], None]) -> None:
    """Serve any number of runs until Ctrl-C. `announce` is given the socket's path."""
    if sys.platform != "win32":  # which lacks these classes, so the command refuses it

        class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
            max_children = 1024  # a run needs one for each provider block, all at once
            block_on_close = False  # the children see that we have gone, and finish their calls

            def finish_request(self, request: Any, _: object) -> None:
                host.ignore_interrupts()
                serve_connection(request, Listener())

        for ending in (signal.SIGINT, signal.SIGTERM):  # a shell's `&` has us ignore SIGINT
            signal.signal(ending, signal.default_int_handler)
        with private_socket() as path, Server(path, socketserver.BaseRequestHandler) as server:
            announce(path)
            with suppress(KeyboardInterrupt):
                server.serve_forever()


def serve_connection(terraform: socket.socket, listener: Listener) -> None:
    """Return when Terraform has hung up, or the parent process has ended."""
    parent_runs, provider = host.watch_parent(), socket.socket(socket.AF_UNIX)
    with private_socket() as path:
        listener.start(f"unix:{path}")
        provider.connect(path)
    Thread(target=_forward, args=(terraform, provider)).start()
    replies = Thread(target=_forward, args=(provider, terraform))
    replies.start()
    with suppress(KeyboardInterrupt):  # from SIGTERM
        while replies.is_alive() and parent_runs():
            replies.join(PARENT_CHECK_SECONDS)
    listener.finish_calls()
    replies.join()


def _forward(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):  # a process that is killed resets its connections
        while data := source.recv(_CHUNK_BYTES):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
