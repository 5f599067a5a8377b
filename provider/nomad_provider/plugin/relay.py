"""A provider of its own for one connection, as if Terraform had launched it.

Terraform connects anew wherever it would launch a provider: for each provider block, in each
phase. grpcio neither tells a Unix socket's clients apart nor says when one has gone, so each
connection is relayed to a gRPC server that has no other.
"""

import socket
from contextlib import suppress
from select import select
from threading import Thread
from typing import NoReturn

from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.sockets import private_socket

_CHUNK_BYTES = 1 << 16
_SIGNAL_CHECK_SECONDS = 0.25  # a signal that reaches another thread does not wake the main one


def serve_connections(server: socket.socket) -> NoReturn:
    """Serve until SystemExit, and then let the calls that are under way reply."""
    relays: dict[Thread, Listener] = {}
    try:
        while True:
            if not select([server], [], [], _SIGNAL_CHECK_SECONDS)[0]:
                continue
            terraform, _ = server.accept()
            listener = Listener()
            relay = Thread(target=serve_connection, args=(terraform, listener), daemon=True)
            relay.start()
            relays = {r: its for r, its in relays.items() if r.is_alive()} | {relay: listener}
    finally:
        for listener in relays.values():
            listener.finish_calls()


def serve_connection(terraform: socket.socket, listener: Listener) -> None:
    """Return when Terraform has hung up, and the listener is closed."""
    with terraform, socket.socket(socket.AF_UNIX) as provider:
        with private_socket() as path:
            listener.start(path, tls=False)
            provider.connect(path)
        replies = Thread(target=_forward, args=(provider, terraform), daemon=True)
        replies.start()
        _forward(terraform, provider)
        replies.join()
    listener.close()


def _forward(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):  # a process that is killed resets its connections
        while data := source.recv(_CHUNK_BYTES):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
