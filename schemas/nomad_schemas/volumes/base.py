"""What every volume resource declares."""

from nomad_schemas.core import Duration, Model, attr, block, output
from nomad_schemas.core.meanings import Namespace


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
        "Lets a plan delete the volume and its data to make a change that Nomad refuses, or "
        "because the resource is tainted or was renamed.",
        default=False,
        local=True,
    )
    deletion_protection: bool = attr(
        "Fails every plan that would destroy or replace the volume. To lift it, apply `false` "
        "first.",
        default=False,
        local=True,
    )
    timeouts: Timeouts | None = block("Limits on waiting.", single=True, local=True)

    @property
    def home(self) -> str:
        """The namespace, as Nomad names it."""
        return self.namespace or "default"
