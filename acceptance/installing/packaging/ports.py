"""Launching a provider that listens on loopback ports, and connecting to them as its CLI does."""

import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from acceptance.installing.packaging.launch import SECONDS
from nomad_provider.plugin.handshake import COOKIE
from nomad_provider.support.key_pair import load_key_pair
from tools.dev_agent import clean_environment

_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0"
_SETTINGS_FRAME = b"\4"
_LISTENING, _LOOPBACK = "0A", "0100007F"  # as /proc/net/tcp writes them


def cli_identity(curve=ec.SECP521R1):
    """Return a certificate and its key, made as Terraform makes its own."""
    key, name = ec.generate_private_key(curve()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), private.decode()


@contextmanager
def launched(command, certificate, **variables):
    """Give the process and the first line that it prints."""
    environment = clean_environment(
        TF_PLUGIN_MAGIC_COOKIE=COOKIE, PLUGIN_CLIENT_CERT=certificate, **variables
    )
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, env=environment, text=True, start_new_session=True, **pipes
    ) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


def announced_port(line):
    assert line.startswith("1|6|tcp|127.0.0.1:"), line
    return int(line.split("|")[3].rpartition(":")[2])


def listening_ports(pid):
    """Return the ports of one process, which must all be on loopback."""
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            own.add(str(descriptor.readlink()))
    tables = (file for name in ("tcp", "tcp6") if (file := Path("/proc/net", name)).exists())
    rows = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    found = [row[1] for row in rows if row[3] == _LISTENING and f"socket:[{row[9]}]" in own]
    assert all(address.partition(":")[0].endswith(_LOOPBACK) for address in found), found
    return {int(address.partition(":")[2], 16) for address in found}


def is_served(port, identity=None, *, tls=True):
    """Tell whether the gRPC server answers a client."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2"])
    if identity:
        load_key_pair(context, *identity)
    with socket.create_connection(("127.0.0.1", port), SECONDS) as plain:
        try:
            with context.wrap_socket(plain) if tls else plain as connection:
                connection.sendall(_HTTP2_GREETING)
                return connection.recv(9)[3:4] == _SETTINGS_FRAME
        except (ssl.SSLError, ConnectionError):
            return False


def assert_serves_only_its_cli(line, ports, identity):
    outer = announced_port(line)
    (inner,) = ports - {outer}
    for port in (outer, inner):
        assert not is_served(port, tls=False)
        assert not is_served(port)
        assert not is_served(port, cli_identity())
        assert not is_served(port, cli_identity(ec.SECP256R1))
    assert not is_served(inner, identity)
    assert is_served(outer, identity)
