from nomad_schemas.core import UNMAPPED, Model, attr, output


class ListedPolicy(Model):
    id: str = output("The policy's ID.")
    enabled: bool = output("Whether the autoscaler acts on it.")
    type: str = output("Its type, such as `horizontal`.")
    target: dict[str, str] = output("What it scales: `Namespace`, `Job` and `Group`.")


class ScalingPolicy(ListedPolicy):
    """Reads one scaling policy. If there is none, every attribute is null."""

    id: str = attr("The policy's ID.")
    min: int = output("The lowest count.")
    max: int = output("The highest count.")
    policy: str = output("The autoscaler's settings, as JSON.", api=UNMAPPED)


class ScalingPolicies(Model):
    """Lists the scaling policies in the namespace `NOMAD_NAMESPACE`, or else in `default`."""

    id: str = output("An opaque ID.")
    job_id: str | None = attr("Only the policies of this job.", default=None)
    type: str | None = attr("Only policies of this type.", default=None)
    policies: list[ListedPolicy] = output("The policies, sorted by ID.")
