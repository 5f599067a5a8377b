"""What the declarations of namespaces, node pools and variables share."""

from typing import Annotated, Any

from nomad_schemas.core import Duration, Model, attr
from nomad_schemas.core.types import String

DELETE_LIMIT = "50s"
_LONGEST_DESCRIPTION = 256


class _NameOrDefault(String):
    def equivalent(self, a: Any, b: Any) -> bool:
        return bool((a or "default") == (b or "default"))


#: A name for which Nomad takes `default` if it is empty.
NameOrDefault = Annotated[str, _NameOrDefault()]


def short_description(text: str) -> None:
    if len(text.encode()) > _LONGEST_DESCRIPTION:
        raise ValueError(f"must be at most {_LONGEST_DESCRIPTION} bytes long")


class DeleteTimeout(Model):
    delete: Duration | None = attr(
        f"How long to wait for what still uses it to go. The default is `{DELETE_LIMIT}`.",
        default=None,
    )
