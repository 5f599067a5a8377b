"""A provider of its own for one connection, as if Terraform had launched it.

Terraform connects anew wherever it would launch a provider: for each provider block, in each
phase. grpcio neither tells a Unix socket's clients apart nor says when one has gone, so each
connection is relayed to a gRPC server that has no other.
"""

import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from select import select
from threading import Thread
from typing import NoReturn

from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.sockets import private_socket

_CHUNK_BYTES = 1 << 16
_SIGNAL_CHECK_SECONDS = 0.25  # a signal that reaches another thread does not wake the main one


def serve_for_debugging(announce: Callable[[str], None]) -> NoReturn:
    """Serve any number of runs until Ctrl-C. `announce` is given the socket's path."""
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    relays: dict[Thread, Listener] = {}
    with suppress(SystemExit), private_socket() as path:
        server = socket.create_server(path, family=socket.AF_UNIX)
        announce(path)
        while True:
            if not select([server], [], [], _SIGNAL_CHECK_SECONDS)[0]:
                continue
            terraform, _ = server.accept()
            listener = Listener()
            relay = Thread(target=serve_connection, args=(terraform, listener), daemon=True)
            relay.start()
            relays = {r: its for r, its in relays.items() if r.is_alive()} | {relay: listener}
    with suppress(SystemExit):  # a second Ctrl-C does not wait for the calls
        for listener in relays.values():
            listener.finish_calls()
    os._exit(0)  # an orderly exit would wait for abandoned requests to Nomad


def serve_connection(terraform: socket.socket, listener: Listener) -> None:
    """Return when Terraform has hung up, and the listener is closed."""
    with terraform, socket.socket(socket.AF_UNIX) as provider:
        with private_socket() as path:
            listener.start(f"unix:{path}")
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
