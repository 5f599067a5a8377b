"""The throwaway certificate that Terraform pins for one launch."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from nomad_provider.support.imports import postponed

_UNUSED = (
    "cryptography.hazmat.asn1.asn1.*",
    "cryptography.hazmat.backends.openssl.backend.*",
    "cryptography.hazmat.primitives.serialization.ssh.*",
    *("email.utils.*", "hashlib", "hmac", "random"),
)

with postponed(*_UNUSED):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec


class Credentials(NamedTuple):
    key_pem: bytes
    certificate_pem: bytes
    certificate_der: bytes


@postponed(*_UNUSED)
def new_credentials() -> Credentials:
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
