"""The process, from launch to exit. Terraform launches it three times for one plan."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from threading import Event
from typing import NoReturn

from nomad_provider.plugin.handshake import announcement
from nomad_provider.plugin.sockets import private_socket

_PARENT_CHECK_SECONDS = 0.25
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # at Python's default, a tenth of a launch is collecting


def serve() -> NoReturn:
    """Serve the Terraform process that launched us, and end with it."""
    # These reach the whole process group. Terraform answers them with StopProvider, or by ending.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    parent = os.getppid()

    def wait(shut_down: Event) -> None:
        while not shut_down.wait(_PARENT_CHECK_SECONDS) and os.getppid() == parent:
            pass

    _serve(
        lambda path, certificate: print(announcement(path, certificate), flush=True),
        wait,
        tls=bool(os.environ.get("PLUGIN_CLIENT_CERT")),  # TF_DISABLE_PLUGIN_TLS leaves it out
    )


def serve_for_debugging(announce: Callable[[str], None]) -> NoReturn:
    """Serve any number of runs until Ctrl-C. `announce` is given the socket's path."""
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    _serve(lambda path, _: announce(path), lambda _: Event().wait(), tls=False)


def _serve(
    announce: Callable[[str, bytes], None], wait: Callable[[Event], object], *, tls: bool
) -> NoReturn:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from nomad_provider.plugin.listener import Listener

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with private_socket() as path:
        listener = Listener()
        certificate = listener.start(path, tls=tls)
        try:
            announce(path, certificate)
            wait(listener.shut_down)
        except SystemExit:
            listener.finish_calls()
    os._exit(0)  # Terraform waits for the exit, and an orderly one takes 50 ms
