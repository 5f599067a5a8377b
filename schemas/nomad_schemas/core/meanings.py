"""Strings that can be spelt in several ways. Equal meaning is decided here, not in handlers."""

from collections.abc import Callable
from typing import Annotated, Any

from nomad_schemas.core import units
from nomad_schemas.core.checks import matches
from nomad_schemas.core.types import OneOf, String

namespace_name = matches("[a-zA-Z0-9-]{1,128}", "be 1 to 128 letters, digits and dashes")


class Quantity(String):
    """Text in Terraform and a number in Nomad. Empty text is zero."""

    def __init__(self, parse: Callable[[str], int], spell: Callable[[int], str]) -> None:
        self._parse = parse
        self._spell = spell

    def equivalent(self, a: Any, b: Any) -> bool:
        try:
            return bool(a == b or self.to_api(a) == self.to_api(b))
        except ValueError:  # the Go provider stored some text that it never parsed
            return False

    def check(self, value: Any) -> None:
        self.to_api(value)

    def to_api(self, value: Any) -> Any:
        return self._parse(value) if value else 0

    def from_api(self, value: Any) -> Any:
        # Some of Nomad's types write their durations as text.
        return self._spell(self.to_api(value) if isinstance(value, str) else value or 0)


class EmptyMeans(String):
    """Text for which an empty string stands for the default."""

    def __init__(self, default: str) -> None:
        self._default = default

    def equivalent(self, a: Any, b: Any) -> bool:
        return bool(self.to_api(a) == self.to_api(b))

    def to_api(self, value: Any) -> Any:
        return value or self._default

    from_api = to_api


class _Namespace(EmptyMeans):
    """Most of Nomad's endpoints take `*` for all namespaces, and some then pick any of them."""

    def check(self, value: Any) -> None:
        if value:
            namespace_name(value)


class _Toggle(OneOf):
    def __init__(self) -> None:
        super().__init__(("enabled", "disabled"))

    def check(self, value: Any) -> None:
        if value:
            super().check(value)

    def to_api(self, value: Any) -> Any:
        return value == "enabled" if value else None

    def from_api(self, value: Any) -> Any:
        return "" if value is None else "enabled" if value else "disabled"


class _TrimmedText(String):
    def equivalent(self, a: Any, b: Any) -> bool:
        return bool(self.to_api(a).strip() == self.to_api(b).strip())

    def to_api(self, value: Any) -> Any:
        return value.removeprefix("\ufeff").replace("\r\n", "\n")


#: `90m` equals `1h30m0s`. Nanoseconds in the API.
Duration = Annotated[str, Quantity(units.parse_duration, units.format_duration)]
#: `20GiB` equals `20480 MiB`. Bytes in the API.
Size = Annotated[str, Quantity(units.parse_size, units.format_size)]
#: The name of one namespace. Empty text is `default`.
Namespace = Annotated[str, _Namespace("default")]
#: `enabled`, `disabled` or unset. True, false or null in the API.
Toggle = Annotated[str, _Toggle()]
#: A document whose line ends, byte-order mark and surrounding space mean nothing.
TrimmedText = Annotated[str, _TrimmedText()]
