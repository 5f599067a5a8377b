"""Digests that the state holds, so neither may change."""

import hashlib
import json

_ROUNDS = 100_000


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def slow_digest(text: str, salt: str) -> str:
    """Digest something secret in a way that makes guessing it from the state expensive."""
    return hashlib.pbkdf2_hmac("sha256", text.encode(), salt.encode(), _ROUNDS).hex()
