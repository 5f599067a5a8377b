"""The process, from launch to exit. Terraform launches it three times for one plan."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from nomad_provider.host import host
from nomad_provider.plugin.handshake import announcement
from nomad_provider.plugin.sockets import private_socket

if TYPE_CHECKING:
    from nomad_provider.plugin.listener import Listener

_NO_CLIENT_CERTIFICATE = (
    "The Nomad provider needs the CLI's client certificate on Windows, to keep other users of this "
    "computer out. Remove the variable TF_DISABLE_PLUGIN_TLS, and try again."
)
_PARENT_CHECK_SECONDS = 0.25
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000  # more than a launch makes, so that it never collects


def serve() -> NoReturn:
    """Serve the Terraform process that launched us, and end with it."""
    host.ignore_interrupts()  # Terraform gets them too, and then sends StopProvider or ends
    parent_runs = host.watch_parent()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from nomad_provider.plugin.listener import Listener

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    listener = Listener()
    with _listening(listener, os.environ.get("PLUGIN_CLIENT_CERT", "")) as first_line:
        try:
            print(first_line, flush=True)
            while not listener.shut_down.wait(_PARENT_CHECK_SECONDS) and parent_runs():
                pass
        except SystemExit:
            listener.finish_calls()
    os._exit(0)  # Terraform waits for the exit, and an orderly one takes 50 ms


@contextmanager
def _listening(listener: "Listener", cli_certificate: str) -> Iterator[str]:
    """Start the listener where only the CLI can reach it, and give the line that says where."""
    credentials = None
    if cli_certificate:  # TF_DISABLE_PLUGIN_TLS leaves the CLI without one
        from nomad_provider.plugin.certificate import new_credentials

        credentials = new_credentials()
    if host.HAS_UNIX_SOCKETS:
        with private_socket() as path:
            listener.start(f"unix:{path}", credentials)
            yield announcement("unix", path, credentials.certificate_der if credentials else b"")
    elif credentials:
        from nomad_provider.plugin.loopback import HOST, open_outer_port

        inner_port = listener.start(f"{HOST}:0", credentials)
        port = open_outer_port(cli_certificate, credentials, inner_port)
        yield announcement("tcp", f"{HOST}:{port}", credentials.certificate_der)
    else:
        print(_NO_CLIENT_CERTIFICATE)  # the CLI shows a first line that is not a handshake
        sys.exit(1)
