from nomad_schemas.core import Model, output


class Deployments(Model):
    """Lists the deployments in the namespace `NOMAD_NAMESPACE`, or else in `default`."""

    id: str = output("The provider's address, then `/deployments`.")
    deployments: list[dict[str, str]] = output(
        "The deployments, newest first, with the keys `ID`, `JobID`, `JobVersion`, `Status` and "
        "`StatusDescription`."
    )
