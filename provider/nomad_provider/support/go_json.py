"""JSON as Go writes it, for text and hashes that must equal the Go provider's."""

import json
from typing import Any

_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def dumps(value: object, *, sort_keys: bool = True) -> str:
    """Go sorts a map's keys, and keeps a struct's in their order."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)
    return text.translate(_ESCAPES)


def with_whole_numbers(value: object) -> Any:
    """Return JSON in which 2.0 is 2. To Go they are one number, and it writes the second."""

    def number(text: str) -> float:
        return int(found) if (found := float(text)).is_integer() and abs(found) < 1e21 else found

    return json.loads(json.dumps(value), parse_float=number)
