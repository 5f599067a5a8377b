from typing import Literal

from nomad_schemas.core import Model, TrimmedText, attr, length, output


class SentinelPolicy(Model, identity=("name",)):
    """A Sentinel policy that jobs or volumes must pass. Needs Nomad Enterprise.

    This resource follows Nomad's API types, and has not been tested against a real Enterprise
    cluster. It needs a management token or, from Nomad 1.11.3, the `sentinel` capabilities
    `sentinel-read` to plan, and `sentinel-submit` and `sentinel-delete` to apply.

    A create takes over a policy of the same name only if no setting is lost. Otherwise import it.
    A new `name` shows as an update, which writes the new policy before it deletes the old.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Unique name of the policy.", replace=True, check=length(1, 128))
    description: str | None = attr("What the policy is for.", default=None)
    scope: Literal["submit-job", "submit-host-volume", "submit-csi-volume"] = attr(
        "When it is checked. Host volumes need Nomad 1.10, and CSI volumes 1.10.4."
    )
    enforcement_level: Literal["advisory", "soft-mandatory", "hard-mandatory"] = attr(
        "Whether a failure warns, refuses unless it is overridden, or always refuses."
    )
    policy: TrimmedText = attr("The Sentinel source. Line ends and outer space are not compared.")
