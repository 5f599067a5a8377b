"""Opening the way by which the CLI that launched the provider reaches it, and nobody else does."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from nomad_provider.host import host
from nomad_provider.plugin.handshake import announcement
from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.sockets import private_socket

_NO_CLIENT_CERTIFICATE = (
    "The Nomad provider needs the CLI's client certificate on Windows, to keep other users of this "
    "computer out. Remove the variable TF_DISABLE_PLUGIN_TLS, and try again."
)


@contextmanager
def on_unix_socket(listener: Listener, cli_certificate: str) -> Iterator[str]:
    """Start the listener, and give the line that tells the CLI where it is."""
    with private_socket() as path:
        # TF_DISABLE_PLUGIN_TLS leaves the CLI without a certificate.
        yield announcement("unix", path, listener.start(path, tls=bool(cli_certificate)))


@contextmanager
def on_loopback(listener: Listener, cli_certificate: str) -> Iterator[str]:
    if not cli_certificate:
        print(_NO_CLIENT_CERTIFICATE)  # the CLI shows a first line that is not a handshake
        sys.exit(1)
    from nomad_provider.plugin.certificate import new_credentials
    from nomad_provider.plugin.loopback import HOST, open_outer_port

    credentials = new_credentials()
    port = open_outer_port(cli_certificate, credentials, listener.start_on_port(HOST, credentials))
    yield announcement("tcp", f"{HOST}:{port}", credentials.certificate_der)


open_channel = on_unix_socket if host.HAS_UNIX_SOCKETS else on_loopback
