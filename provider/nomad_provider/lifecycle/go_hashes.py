"""The hashes by which the Go provider notices that a write-only value has changed."""

import json
from typing import Any

from nomad_provider.support import go_json

SUFFIX = "_wo_hash"


def matches(foreign: dict[str, Any], argument: str, value: Any) -> bool:
    """Tell whether the Go provider's private data records this value for an argument."""
    import base64
    import hashlib

    if not (stored := foreign.get(f"{argument}_hash")):
        return False
    if not isinstance(value, str):
        value = go_json.dumps(None if value == {} else value)
    recorded: str = json.loads(base64.b64decode(stored))["hash"]
    return recorded == hashlib.sha256(value.encode()).hexdigest()
