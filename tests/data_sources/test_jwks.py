from base64 import urlsafe_b64encode

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from nomad_provider.data_sources.jwks import to_pem
from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.core import from_api
from nomad_schemas.jwks import Key


def unpadded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def through_pem(**jwk):
    return load_pem_public_key(to_pem(from_api(Key, jwk)).encode())


def test_rsa():
    key = rsa.generate_private_key(65537, 2048).public_key()
    modulus = unpadded(key.public_numbers().n.to_bytes(256))
    assert through_pem(kty="RSA", e="AQAB", n=modulus) == key


def test_ed25519():
    key = ed25519.Ed25519PrivateKey.generate().public_key()
    assert through_pem(kty="OKP", crv="Ed25519", x=unpadded(key.public_bytes_raw())) == key


def test_another_curve_is_named():
    with pytest.raises(ProviderError, match="Key k1 is P-256"):
        through_pem(kid="k1", kty="EC", crv="P-256")
