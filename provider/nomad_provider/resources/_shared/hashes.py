"""Nomad's lists of policies and binding rules lack some texts, but have a hash that covers them."""

from base64 import b64encode
from hashlib import blake2b

from nomad_provider.client import Json


def has_hash_of(entry: Json, *texts: str) -> bool:
    """A Nomad that hashes in another way matches nothing, and the object is then read."""
    digest = blake2b("".join(texts).encode(), digest_size=32).digest()
    return entry.get("Hash") == b64encode(digest).decode()
