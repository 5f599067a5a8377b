"""A throwaway certificate authority."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Identity(NamedTuple):
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder):
        self.folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string(f"CN={folder.name}")
        is_authority = x509.BasicConstraints(ca=True, path_length=None)
        self.cert = self._sign("ca", self._name, self._key, is_authority).cert

    def issue(self, name):
        """The certificate is also valid for 127.0.0.1, but not for `localhost`."""
        hosts = [x509.DNSName(name), x509.IPAddress(ip_address("127.0.0.1"))]
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        key = ec.generate_private_key(ec.SECP256R1())
        return self._sign(name, subject, key, x509.SubjectAlternativeName(hosts))

    def _sign(self, name, subject, key, extension):
        now, day = datetime.now(UTC), timedelta(days=1)
        builder = x509.CertificateBuilder(
            self._name, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        certificate = builder.add_extension(extension, False).sign(self._key, hashes.SHA256())
        identity = Identity(self.folder / f"{name}.pem", self.folder / f"{name}-key.pem")
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        identity.cert.write_bytes(certificate.public_bytes(pem))
        identity.key.write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
        return identity
