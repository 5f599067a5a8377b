"""ACL objects made without the provider, and the keys and JWTs that logins need."""

import base64
import json
import time
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

RULES = 'node {\n  policy = "read"\n}\n'
POLICY, ROLE, TOKEN = "/v1/acl/policy/{}", "/v1/acl/role/{}", "/v1/acl/token/{}"
METHOD, RULE = "/v1/acl/auth-method/{}", "/v1/acl/binding-rule/{}"
JWT_METHOD = {"type": "JWT", "token_locality": "local", "max_token_ttl": "10m"}
OIDC_METHOD = {**JWT_METHOD, "type": "OIDC"}


def new_role(nomad, name, policy):
    return nomad.put("/v1/acl/role", body={"Name": name, "Policies": [{"Name": policy}]})["ID"]


def new_jwt_method(nomad, name, **config):
    method = {"Name": name, "Type": "JWT", "TokenLocality": "local", "MaxTokenTTL": "10m"}
    nomad.put("/v1/acl/auth-method", body={**method, "Config": config})
    return name


def as_windows_saves(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def claims_of(jwt):
    return json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))


class SigningKey:
    def __init__(self):
        self._key = key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        pem = serialization.Encoding.PEM
        public_format = serialization.PublicFormat.SubjectPublicKeyInfo
        self.public_pem = key.public_key().public_bytes(pem, public_format).decode()
        self.private_pem = key.private_bytes(
            pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        ).decode()

    def jwt(self, **claims):
        now = int(time.time())
        parts = ({"alg": "RS256", "typ": "JWT"}, {"iat": now, "exp": now + 3600, **claims})
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        signature = self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        return f"{signed}.{_encoded(signature)}"

    def certificate_pem(self):
        subject, now = x509.Name.from_rfc4514_string("CN=nomad"), datetime.now(UTC)
        day = timedelta(days=1)
        builder = x509.CertificateBuilder(
            subject, subject, self._key.public_key(), 1, now - day, now + day
        )
        certificate = builder.sign(self._key, hashes.SHA256())
        return certificate.public_bytes(serialization.Encoding.PEM).decode()
