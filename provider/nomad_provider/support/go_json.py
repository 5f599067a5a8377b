"""JSON as Go writes it, for text and hashes that must equal the Go provider's."""

import json

_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def dumps(value: object, *, sort_keys: bool = True) -> str:
    """Go sorts a map's keys, and keeps a struct's in their order."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)
    return text.translate(_ESCAPES)
