"""Giving the ssl module a private key, which it reads only from a file."""

import ssl
from pathlib import Path
from tempfile import TemporaryDirectory


def load_key_pair(tls: ssl.SSLContext, certificate_pem: str, key_pem: str) -> None:
    # The folder is private to this user, on Windows too, and lives for an instant.
    with TemporaryDirectory() as folder:
        file = Path(folder, "pair.pem")
        file.write_bytes(f"{certificate_pem}\n{key_pem}".encode())
        tls.load_cert_chain(file, password="")  # without a password, OpenSSL would prompt
