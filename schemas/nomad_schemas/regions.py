from nomad_schemas.core import Model, output


class Regions(Model):
    """Lists the regions of the federation."""

    id: str = output("The provider's address, then `/regions`.")
    regions: list[str] = output("Their names, sorted.")
