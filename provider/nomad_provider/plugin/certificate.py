"""The throwaway certificate that Terraform pins for one launch."""

import marshal
import os
import sys
from collections.abc import Callable
from typing import NamedTuple

from nomad_provider.support.imports import postponed, postponed_patterns


class Credentials(NamedTuple):
    key_pem: bytes
    certificate_pem: bytes
    certificate_der: bytes


def order_credentials() -> Callable[[], Credentials]:
    """Return a function that waits for new credentials. No thread may have been started yet.

    cryptography takes as long to load as grpcio, so on Linux a child process loads it meanwhile.
    """
    if sys.platform != "linux":
        return _new_credentials
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writing, marshal.dumps(tuple(_new_credentials())))
        finally:
            os._exit(0)
    os.close(writing)

    def collect() -> Credentials:
        with open(reading, "rb") as pipe:
            made = pipe.read()
        os.waitpid(child, 0)
        # If the child has failed, a try in this process shows why.
        return Credentials(*marshal.loads(made)) if made else _new_credentials()

    return collect


@postponed_patterns()
@postponed(
    "cryptography.hazmat.asn1.asn1.*",
    "cryptography.hazmat.backends.openssl.backend.*",
    "cryptography.hazmat.primitives.serialization.ssh.*",
    *("email.utils.*", "hashlib", "hmac", "random"),
)
def _new_credentials() -> Credentials:
    from datetime import UTC, datetime, timedelta

    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())  # grpcio cannot serve Terraform's own P-521
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(days=365))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, der = serialization.Encoding.PEM, serialization.Encoding.DER
    return Credentials(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        certificate.public_bytes(pem),
        certificate.public_bytes(der),
    )
