import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from nomad_schemas.core import UNMAPPED, Model, at_least, attr, output
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.core.types import String

_LARGEST = 64 * 1024


class _VariablePath(String):
    def equivalent(self, a: Any, b: Any) -> bool:
        return bool(self.to_api(a) == self.to_api(b))

    def to_api(self, value: Any) -> Any:
        return value.strip("/")

    def check(self, value: Any) -> None:
        path = self.to_api(value)
        if not re.fullmatch("[a-zA-Z0-9_~/-]{1,128}", path) or "//" in path:
            raise ValueError('must be 1 to 128 letters, digits and "-_~/", without "//"')


#: Outer slashes mean nothing.
VariablePath = Annotated[str, _VariablePath()]


def _not_reserved(path: str) -> None:
    match path.strip("/").split("/"):
        case ["nomad", "jobs" | "sentinel", *_] | ["nomad", "job-templates", _]:
            pass
        case ["nomad", *_]:
            raise ValueError(
                "is reserved: under nomad, only nomad/jobs, nomad/sentinel, what lies below "
                "those, and nomad/job-templates/NAME can be written"
            )


def _storable(items: Mapping[str, str | None]) -> None:
    texts = [key + value for key, value in items.items() if value is not None]
    if not texts:
        raise ValueError("needs at least one item, since Nomad stores no empty variable")
    if len("".join(texts).encode(errors="replace")) > _LARGEST:
        raise ValueError("must be at most 64 KiB, keys included")


def decode_items(text: str) -> dict[str, str]:
    """Read `items_wo`. As in the Go provider, a null item is an empty one."""
    try:
        decoded = json.loads(text.removeprefix("\ufeff"))
    except ValueError:
        decoded = None
    if not isinstance(decoded, dict) or not all(
        isinstance(v, str | None) for v in decoded.values()
    ):
        raise ValueError("must be a JSON object of strings, such as jsonencode() makes of a map")
    items = {key: value or "" for key, value in decoded.items()}
    _storable(items)
    return items


class Variable(Model, identity=("path", "namespace")):
    """Encrypted items that jobs can read at a path.

    Every write uses check-and-set: an apply fails rather than overwrite or delete an edit that
    was made after the plan. A create takes over an existing variable only if no item would be
    lost. Otherwise import it. A variable whose lock is held can be read and imported, but not
    written or deleted.

    A new `path` shows as an update, which writes the new variable before it deletes the old. A
    new `namespace` replaces the variable, and the plan fails if nothing makes that namespace.

    An update replaces all items. Under `items_wo`, and when you go from it to `items`, the update
    fails if it would delete a key that `items_wo` did not write. If somebody else writes the
    variable, plans warn until you raise `items_wo_version`. To plan `items_wo`, a token needs only
    `list` for the path, as long as the variable exists. An apply needs `read` too.
    """

    id: str = output("`PATH@NAMESPACE`.", api=UNMAPPED)
    path: VariablePath = attr("Where the variable is stored.", replace=True, check=_not_reserved)
    namespace: Namespace = attr("The namespace that holds it.", default="default", replace=True)
    items: dict[str, str] | None = attr(
        "The items. They are stored in the state. Set this or `items_wo`.",
        default=None,
        check=_storable,
        conflicts=("items_wo", "items_wo_version"),
        sensitive=True,
    )
    items_wo: str | None = attr(
        "The items as a JSON object of strings. They reach neither plan nor state.",
        default=None,
        check=decode_items,
        sensitive=True,
        write_only=True,
    )
    items_wo_version: int | None = attr(
        "Required with `items_wo`, which is written again whenever this changes.",
        default=None,
        api=UNMAPPED,
        check=at_least(1),
    )


class VariableItems(Model):
    """Reads a variable without storing its items in plan or state."""

    path: VariablePath = attr("Where the variable is stored.")
    namespace: str = attr("The namespace that holds it.", default="default")
    items: dict[str, str] = output("The items.", sensitive=True)


class VariableLookup(
    VariableItems,
    deprecated="The data source nomad_variable stores the items in the state. "
    "The ephemeral resource nomad_variable does not.",
):
    """Reads a variable, and stores its items in the state."""

    id: str = output("`PATH@NAMESPACE`.", api=UNMAPPED)
