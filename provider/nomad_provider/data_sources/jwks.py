from base64 import urlsafe_b64decode

from nomad_provider.client import Deadline
from nomad_provider.data_sources.listing import opaque_id
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.jwks import Jwks, Key

# The leader of a new cluster makes the first key shortly after its election.
_SECONDS_TO_MAKE_KEYS = 20


class JwksReader(DataSource[Jwks], name="nomad_jwks"):
    def read(self, config: Jwks) -> Jwks:
        for _ in self.nomad.poll(Deadline(_SECONDS_TO_MAKE_KEYS)):
            if documents := self.nomad.get("/.well-known/jwks.json")["keys"]:
                break
        else:
            raise ProviderError("Nomad has no signing keys", "Its keyring is not ready yet.")
        keys = sorted((from_api(Key, each) for each in documents), key=lambda key: key.key_id)
        return Jwks(id=opaque_id(), keys=keys, pem_keys=[to_pem(key) for key in keys])


def to_pem(key: Key) -> str:
    from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public: rsa.RSAPublicKey | ed25519.Ed25519PublicKey
    if key.key_type == "RSA":
        exponent, modulus = (int.from_bytes(_decode(part)) for part in (key.exponent, key.modulus))
        public = rsa.RSAPublicNumbers(exponent, modulus).public_key()
    elif (key.key_type, key.curve) == ("OKP", "Ed25519"):
        public = ed25519.Ed25519PublicKey.from_public_bytes(_decode(key.x))
    else:
        raise ProviderError(
            "Unsupported signing key",
            f"Key {key.key_id} is {key.curve or key.key_type}. Only RSA and Ed25519 are supported.",
        )
    return public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def _decode(unpadded: str) -> bytes:
    return urlsafe_b64decode(unpadded + "==")
