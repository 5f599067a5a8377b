"""The hashes by which the Go provider notices that a write-only value has changed."""

import json
from typing import Any

SUFFIX = "_wo_hash"
# Go's JSON escapes these, and Python's does not.
_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def matches(foreign: dict[str, Any], argument: str, value: Any) -> bool:
    """Tell whether the Go provider's private data records this value for an argument."""
    import base64
    import hashlib

    if not (stored := foreign.get(f"{argument}_hash")):
        return False
    if not isinstance(value, str):
        value = None if value == {} else value
        compact = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        value = compact.translate(_ESCAPES)
    recorded: str = json.loads(base64.b64decode(stored))["hash"]
    return recorded == hashlib.sha256(value.encode()).hexdigest()
