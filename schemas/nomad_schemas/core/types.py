"""Terraform's value types, and when two values of one mean the same."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

import tf.types

#: A value that is not known until apply. Only validation and planning ever see it.
UNKNOWN: Any = tf.types.Unknown

_T = TypeVar("_T")
UNORDERED = object()
#: A Terraform set. It is held as a list, whose order means nothing.
SetOf = Annotated[list[_T], UNORDERED]


class Type:
    """A type whose Python value is its wire value and its API value alike."""

    #: Terraform's JSON description of the type.
    wire: Any
    #: Whether values hold models, and so differ from their wire form.
    holds_models = False

    def zero(self) -> Any:
        """Return what Nomad and the Go provider write for "unset"."""
        raise NotImplementedError

    def same(self, a: Any, b: Any) -> bool:
        """Tell whether two values mean the same. Null means zero; unknown equals nothing."""
        if a is UNKNOWN or b is UNKNOWN:
            return False
        if a is None and b is None:
            return True
        return self.equivalent(self.zero() if a is None else a, self.zero() if b is None else b)

    def equivalent(self, a: Any, b: Any) -> bool:
        return bool(a == b)

    def check(self, value: Any) -> None:
        """Raise ValueError if a known, non-null value is not of this type."""

    def decode(self, wire: Any) -> Any:
        return wire

    def encode(self, value: Any) -> Any:
        return value

    def to_api(self, value: Any) -> Any:
        return value

    def from_api(self, value: Any) -> Any:
        return self.zero() if value is None else value


class String(Type):
    wire = "string"

    def zero(self) -> Any:
        return ""

    def from_api(self, value: Any) -> Any:
        # Indexes and nanosecond times are numbers in Nomad and strings in the schema.
        return "" if value is None else str(value)


class OneOf(String):
    def __init__(self, choices: Iterable[str]) -> None:
        self.choices = tuple(choices)

    def check(self, value: Any) -> None:
        if value not in self.choices:
            raise ValueError("must be one of " + ", ".join(f'"{c}"' for c in self.choices))


class Integer(Type):
    wire = "number"

    def zero(self) -> Any:
        return 0

    def check(self, value: Any) -> None:
        if not isinstance(value, int):
            raise ValueError("must be a whole number below 2^63")


class Bool(Type):
    wire = "bool"

    def zero(self) -> Any:
        return False


class Collection(Type):
    def __init__(self, kind: str, element: Type) -> None:
        self.element = element
        self.wire = [kind, element.wire]
        self.holds_models = element.holds_models

    def _check_all(self, elements: Iterable[Any]) -> None:
        for element in elements:
            if element is not None and element is not UNKNOWN:
                self.element.check(element)


class List(Collection):
    def __init__(self, element: Type, *, ordered: bool) -> None:
        super().__init__("list" if ordered else "set", element)
        self.ordered = ordered

    def zero(self) -> Any:
        return []

    def equivalent(self, a: Any, b: Any) -> bool:
        same = self.element.same
        if self.ordered:
            return len(a) == len(b) and all(map(same, a, b))
        return all(any(same(x, y) for y in b) for x in a) and all(
            any(same(x, y) for x in a) for y in b
        )

    def check(self, value: Any) -> None:
        self._check_all(value)

    def decode(self, wire: Any) -> Any:
        if wire is None or wire is UNKNOWN:
            return wire
        return [self.element.decode(item) for item in wire]

    def encode(self, value: Any) -> Any:
        if value is None or value is UNKNOWN:
            return value
        return [self.element.encode(item) for item in value]

    def to_api(self, value: Any) -> Any:
        return [self.element.to_api(item) for item in value if item is not None]

    def from_api(self, value: Any) -> Any:
        # Terraform shows an object that Nomad has at most one of as a list.
        items = [value] if isinstance(value, dict) else value or ()
        return [self.element.from_api(item) for item in items if item is not None]


class Map(Collection):
    """A null element counts as an absent one, as in the Go provider. Only outputs hold models."""

    def __init__(self, element: Type) -> None:
        super().__init__("map", element)

    def zero(self) -> Any:
        return {}

    def equivalent(self, a: Any, b: Any) -> bool:
        a, b = self.to_api(a), self.to_api(b)
        return a.keys() == b.keys() and all(self.element.same(a[key], b[key]) for key in a)

    def check(self, value: Any) -> None:
        self._check_all(value.values())

    def decode(self, wire: Any) -> Any:
        if not (self.holds_models and isinstance(wire, dict)):
            return wire
        return {key: self.element.decode(item) for key, item in wire.items()}

    def encode(self, value: Any) -> Any:
        if not (self.holds_models and isinstance(value, dict)):
            return value
        return {key: self.element.encode(item) for key, item in value.items()}

    def to_api(self, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None}
