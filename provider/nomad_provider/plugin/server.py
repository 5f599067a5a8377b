"""The process, from launch to exit. Terraform launches it three times for one plan."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from nomad_provider.host import host
from nomad_provider.plugin.sockets import private_socket

_PARENT_CHECK_SECONDS = 0.25
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000  # more than a launch makes, so that it never collects


def serve() -> NoReturn:
    """Serve the Terraform process that launched us, and end with it."""
    host.ignore_interrupts()  # Terraform gets them too, and then sends StopProvider or ends
    parent_runs = host.watch_parent()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from nomad_provider.plugin.channel import open_channel
    from nomad_provider.plugin.listener import Listener

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    listener = Listener()
    with open_channel(listener, os.environ.get("PLUGIN_CLIENT_CERT", "")) as announcement:
        try:
            print(announcement, flush=True)
            while not listener.shut_down.wait(_PARENT_CHECK_SECONDS) and parent_runs():
                pass
        except SystemExit:
            listener.finish_calls()
    os._exit(0)  # Terraform waits for the exit, and an orderly one takes 50 ms


def serve_for_debugging(announce: Callable[[str], None]) -> NoReturn:
    """Serve any number of runs until Ctrl-C. `announce` is given the socket's path."""
    import socket

    from nomad_provider.plugin.relay import serve_connections

    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(SystemExit), private_socket() as path:
        server = socket.create_server(path, family=socket.AF_UNIX)
        announce(path)
        serve_connections(server)
    os._exit(0)  # an orderly exit would wait for abandoned requests to Nomad
