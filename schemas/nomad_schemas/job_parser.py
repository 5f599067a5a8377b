from nomad_schemas.core import Model, attr, output


class JobParser(Model):
    """Has Nomad turn an HCL jobspec into JSON, without registering the job."""

    id: str = output("The job's ID.")
    hcl: str = attr("The jobspec. It cannot call file functions.")
    canonicalize: bool = attr("Whether to fill in Nomad's defaults.", default=False)
    variables: str | None = attr("The text of a variables file, in HCL or JSON.", default=None)
    json: str = output("The job as compact JSON, without a `Job` wrapper.")
