"""Listening on loopback ports, where there are no Unix sockets.

Every local user can connect to such a port, and a configured provider holds a Nomad token. So
each port demands a client certificate. grpcio cannot check the CLI's, whose key is P-521, so:

    CLI --- its certificate ---> outer port, `ssl` --- our certificate ---> inner port, grpcio
"""

import asyncio
import socket
import ssl
from asyncio import StreamReader, StreamWriter
from contextlib import closing, suppress
from threading import Thread

from nomad_provider.plugin.certificate import Credentials
from nomad_provider.plugin.listener import Listener
from nomad_provider.support.key_pair import load_key_pair

HOST = "127.0.0.1"
_CHUNK_BYTES = 1 << 16


def open_ports(listener: Listener, cli_certificate: str, credentials: Credentials) -> str:
    """Pass the CLI's connections on to the listener, and return the outer port's address."""
    inner_port = listener.start(f"{HOST}:0", credentials)
    own_certificate = credentials.certificate_pem.decode()
    outer = _mutual_tls(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), credentials, cli_certificate)
    inner = _mutual_tls(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), credentials, own_certificate)
    listening = socket.create_server((HOST, 0))

    async def relay(from_cli: StreamReader, to_cli: StreamWriter) -> None:
        with closing(to_cli):
            from_server, to_server = await asyncio.open_connection(
                HOST, inner_port, ssl=inner, server_hostname="localhost"
            )
            await asyncio.gather(_forward(from_cli, to_server), _forward(from_server, to_cli))

    async def serve() -> None:
        server = await asyncio.start_server(relay, sock=listening, ssl=outer)
        await server.serve_forever()

    Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    return f"{HOST}:{listening.getsockname()[1]}"


def _mutual_tls(
    tls: ssl.SSLContext, credentials: Credentials, peer_certificate: str
) -> ssl.SSLContext:
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(cadata=peer_certificate)
    load_key_pair(tls, credentials.certificate_pem.decode(), credentials.key_pem.decode())
    tls.set_alpn_protocols(["h2"])
    return tls


async def _forward(source: StreamReader, target: StreamWriter) -> None:
    with closing(target), suppress(OSError):  # a process that is killed resets its connections
        while data := await source.read(_CHUNK_BYTES):
            target.write(data)
            await target.drain()
