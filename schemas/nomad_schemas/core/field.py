"""What a declaration can say about one attribute or block."""

from collections.abc import Callable
from typing import Any, Literal

from nomad_schemas.core.types import Type

#: For `api=`: the handler converts this field itself, or Nomad never returns it.
UNMAPPED = "-"
_REQUIRED: Any = object()


class Field:
    """One attribute or block. `attr`, `output` and `block` describe the options."""

    #: The name in Python, which has a trailing underscore if it is a keyword.
    name: str
    wire_name: str
    type: Type
    #: The keys that lead to the value in Nomad's JSON; none if it is unmapped.
    api_path: tuple[str, ...]

    api = ""
    check: Callable[[Any], object] | None = None
    computed = False
    conflicts: tuple[str, ...] = ()
    default: Any = None
    deprecated = ""
    local = False
    max_items = 0
    min_items = 0
    mirrors = ""
    quotes_input = False
    replace = False
    required = False
    sensitive = False
    single = False
    stable = False
    unstored = False
    version_of = ""
    write_only = False

    def __init__(self, role: Literal["argument", "output", "block"], doc: str, **options: Any):
        self.role = role
        self.doc = doc
        vars(self).update(options)

    def but(self, **options: Any) -> "Field":
        return Field(**{**vars(self), **options})

    def bound(self, name: str, type: Type) -> "Field":
        """Return this field as a member of a model."""
        words = name.rstrip("_").split("_")
        api = self.api or "".join("ID" if word == "id" else word.title() for word in words)
        path = () if api == UNMAPPED else tuple(api.split("."))
        return self.but(name=name, wire_name="_".join(words), type=type, api_path=path)

    def same(self, a: Any, b: Any) -> bool:
        """Tell whether two values mean the same, with null meaning the default."""
        return self.type.same(self.default if a is None else a, self.default if b is None else b)

    @property
    def secret(self) -> bool:
        """Write-only is not `sensitive` too: a mark that old state lacks would plan an update."""
        return self.sensitive or self.write_only or self.unstored

    def absent(self) -> Any:
        """Return the value of a field that nobody set."""
        return self.type.zero() if self.role == "block" else self.default


def attr(
    doc: str,
    *,
    default: Any = _REQUIRED,
    api: str = "",
    check: Callable[[Any], object] | None = None,
    computed: bool = False,
    conflicts: tuple[str, ...] = (),
    deprecated: str = "",
    local: bool = False,
    replace: bool = False,
    sensitive: bool = False,
    unstored: bool = False,
    version_of: str = "",
    write_only: bool = False,
) -> Any:
    """Declare an argument. It is required unless it has a default, which may be None.

    api: Nomad's key, where that is not the name in PascalCase. Dots descend.
    check: raises ValueError for a bad value.
    computed: if the argument is left out, Nomad's value stays.
    conflicts: fields of the same block that cannot be set with this one.
    deprecated: what to use instead.
    local: it steers the provider alone, so changing it writes nothing to Nomad.
    replace: changing it replaces the object.
    unstored: a data source's secret, which is null in the state. It cannot be write-only.
    version_of: the write-only sibling whose changes this counts, unless the user sets it.
    write_only: it reaches `create` and `update`, and never the state.
    """
    required = default is _REQUIRED
    return Field(
        "argument",
        doc,
        required=required,
        default=None if required else default,
        api=api or (UNMAPPED if local or write_only or version_of else ""),
        check=check,
        computed=computed or bool(version_of),
        conflicts=conflicts,
        deprecated=deprecated,
        local=local,
        replace=replace,
        sensitive=sensitive,
        unstored=unstored,
        version_of=version_of,
        write_only=write_only,
    )


def output(
    doc: str,
    *,
    api: str = "",
    deprecated: str = "",
    mirrors: str = "",
    quotes_input: bool = False,
    sensitive: bool = False,
    stable: bool = False,
) -> Any:
    """Declare a read-only attribute. An update makes it unknown, unless it is `id` or stable.

    mirrors: the sibling whose value it repeats.
    quotes_input: it may hold part of a sensitive argument, so in a resource it is sensitive.
    """
    return Field(
        "output",
        doc,
        api=UNMAPPED if mirrors else api,
        deprecated=deprecated,
        mirrors=mirrors,
        quotes_input=quotes_input,
        sensitive=sensitive,
        stable=stable,
    )


def block(
    doc: str,
    *,
    default: Any = None,
    api: str = "",
    conflicts: tuple[str, ...] = (),
    local: bool = False,
    max_items: int = 0,
    min_items: int = 0,
    replace: bool = False,
    single: bool = False,
) -> Any:
    """Declare nested blocks: `M | None` for at most one, else `list[M]` or `SetOf[M]`.

    default: only tells type checkers that the constructor can do without the field.
    single: an object on the wire rather than a list of one, as `timeouts` is.
    """
    return Field(
        "block",
        doc,
        api=UNMAPPED if local else api,
        conflicts=conflicts,
        local=local,
        max_items=max_items,
        min_items=min_items,
        replace=replace,
        single=single,
    )
