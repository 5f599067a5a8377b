"""A provider of its own for one connection, as if Terraform had launched it.

Terraform connects anew wherever it would launch a provider: for each provider block, in each
phase. grpcio neither tells a Unix socket's clients apart nor says when one has gone, so each
connection is relayed to a gRPC server that has no other.
"""

import socket
from contextlib import suppress
from threading import Thread

from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.sockets import private_socket

_CHUNK_BYTES = 1 << 16


def serve_connection(terraform: socket.socket) -> None:
    """Return when Terraform has hung up."""
    with terraform, socket.socket(socket.AF_UNIX) as provider:
        listener = Listener()
        with private_socket() as path:
            listener.start(path, tls=False)
            provider.connect(path)
        replies = Thread(target=_forward, args=(provider, terraform), daemon=True)
        replies.start()
        _forward(terraform, provider)
        listener.finish_calls()
        replies.join()


def _forward(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):  # a process that is killed resets its connections
        while data := source.recv(_CHUNK_BYTES):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
