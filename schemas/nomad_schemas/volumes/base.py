"""What every volume resource declares."""

from contextlib import suppress
from typing import Annotated, Any

from nomad_schemas.core import Duration, Model, attr, block, output
from nomad_schemas.core.meanings import Namespace, Quantity
from nomad_schemas.core.types import Map, String, Type
from nomad_schemas.core.units import format_size, parse_size


class _NullIfEmpty(Type):
    """What Nomad has no value for is null in the state, as in the Go provider."""

    def from_api(self, value: Any) -> Any:
        return super().from_api(value) if value else None


class _Text(_NullIfEmpty, String): ...


class _TextMap(_NullIfEmpty, Map): ...


class _VolumeSize(_NullIfEmpty, Quantity):
    """The Go provider parses sizes as floats, which makes `4.1GB` one byte too small."""

    def equivalent(self, a: Any, b: Any) -> bool:
        with suppress(ValueError):  # the Go provider stored some text that it never parsed
            difference = self.to_api(a) - self.to_api(b)
            return difference == 0 or (abs(difference) == 1 and "." in (a if difference > 0 else b))
        return bool(a == b)


OptionalText = Annotated[str, _Text()]
OptionalMap = Annotated[dict[str, str], _TextMap(String())]
VolumeSize = Annotated[str, _VolumeSize(parse_size, format_size)]


class Timeouts(Model):
    create: Duration | None = attr(
        "How long a create or an update may wait. The default is `10m`.", default=None
    )
    delete: Duration | None = attr(
        "How long a delete may wait. The default is `10m`.", default=None
    )


class Volume(Model):
    id: str = output("The volume's ID in Nomad.")
    name: str = attr("The volume's name.")
    namespace: Namespace = attr("The volume's namespace.", default="default")
    parameters: dict[str, str] | None = attr("Settings for the plugin.", default=None)
    allow_replacement: bool = attr(
        "Lets a plan delete the volume and its data, to make an edit that Nomad cannot make in "
        "place or to replace a tainted resource. Set it for one apply.",
        default=False,
        local=True,
    )
    deletion_protection: bool = attr(
        "Fails every plan that would destroy or replace the volume. To lift it, first apply "
        "`false` with no other change.",
        default=False,
        local=True,
    )
    timeouts: Timeouts | None = block("Limits on waiting.", single=True, local=True)

    @property
    def home(self) -> str:
        """The namespace, as Nomad names it."""
        return self.namespace or "default"
