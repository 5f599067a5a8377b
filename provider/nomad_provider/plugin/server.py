"""The process, from launch to exit. Terraform launches it three times for one plan."""

import gc
import os
import signal
import sys
from contextlib import ExitStack, suppress
from typing import NoReturn

from nomad_provider.host import host
from nomad_provider.plugin.certificate import order_credentials
from nomad_provider.plugin.handshake import announcement, private_socket

_NO_CLIENT_CERTIFICATE = (
    "The Nomad provider needs the CLI's client certificate on Windows, to keep other users of this "
    "computer out. Remove the variable TF_DISABLE_PLUGIN_TLS, and try again."
)
PARENT_CHECK_SECONDS = 0.25
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000  # more than a launch makes, so that it never collects


def serve() -> NoReturn:
    """Serve the Terraform process that launched us, where only it can reach us, and end with it."""
    host.ignore_interrupts()  # Terraform gets them too, and then sends StopProvider or ends
    parent_runs = host.watch_parent()
    _save_cpu()
    cli_certificate = os.environ.get("PLUGIN_CLIENT_CERT")  # none with TF_DISABLE_PLUGIN_TLS
    collect_credentials = order_credentials() if cli_certificate else lambda: None
    from nomad_provider.plugin.listener import Listener

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    listener = Listener()
    credentials = collect_credentials()
    with ExitStack() as cleanup:
        if host.HAS_UNIX_SOCKETS:
            network, address = "unix", cleanup.enter_context(private_socket())
            listener.start(f"unix:{address}", credentials)
        elif cli_certificate and credentials:
            from nomad_provider.plugin.loopback import open_ports

            network, address = "tcp", open_ports(listener, cli_certificate, credentials)
        else:
            print(_NO_CLIENT_CERTIFICATE)  # the CLI shows a first line that is not a handshake
            sys.exit(1)
        try:
            certificate = credentials.certificate_der if credentials else b""
            print(announcement(network, address, certificate), flush=True)
            while not listener.shut_down.wait(PARENT_CHECK_SECONDS) and parent_runs():
                pass
        except SystemExit:
            listener.finish_calls()
    os._exit(0)  # Terraform waits for the exit, and an orderly one takes 50 ms


def _save_cpu() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # A thread that wakes has to wait for the GIL anyway, so it should not displace the holder.
    with suppress(OSError):  # a sandbox may refuse
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
