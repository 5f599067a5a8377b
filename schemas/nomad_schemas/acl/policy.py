from typing import Annotated, Any

from nomad_schemas.acl.values import short_text, valid_name
from nomad_schemas.core import UNMAPPED, Model, TrimmedText, attr, block, output
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.core.model import AtMostOne


class JobAcl(Model):
    namespace: Namespace = attr("Namespace of the workloads.", default="default")
    job_id: str | None = attr(
        "Only this job. Leaving it out, to cover the namespace, needs Nomad 1.10.2.", default=None
    )
    group: str | None = attr("Only this group. Needs `job_id`.", default=None)
    task: str | None = attr("Only this task. Needs `group`.", default=None)


class _Attachment(AtMostOne):
    """An empty block attaches the policy to the default namespace, so it differs from none."""

    def equivalent(self, a: Any, b: Any) -> bool:
        return a is not None and b is not None and super().equivalent(a, b)


class AclPolicy(Model, identity=("name",)):
    """A named set of rules that tokens, roles and workloads can be given.

    Nomad checks the rules only when they are written, so a mistake in them fails the apply. Line
    ends and a byte-order mark make no difference.

    A create takes over a policy of the same name only if no setting is lost. Otherwise import it.
    A new `name` shows as an update, which writes the new policy before it deletes the old.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Unique name of the policy.", replace=True, check=valid_name)
    description: str | None = attr("What the policy is for.", default=None, check=short_text)
    rules_hcl: TrimmedText = attr("The rules, in HCL or JSON.", api="Rules")
    job_acl: Annotated[JobAcl | None, _Attachment(JobAcl, "job_acl")] = block(
        "Gives the policy to the identities of running workloads.", default=None, api="JobACL"
    )


class AclPolicyLookup(Model):
    """Reads one ACL policy. If there is none, every attribute is null."""

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Name of the policy.")
    description: str = output("What the policy is for.")
    rules: str = output("The rules, as Nomad stores them.")


class PolicySummary(Model):
    name: str = output("Name of the policy.")
    description: str = output("What the policy is for.")


class AclPolicyList(Model):
    """Lists the ACL policies that the provider's token may see."""

    id: str = output("Identifies the query.", api=UNMAPPED)
    prefix: str | None = attr("Only policies whose name starts with this.", default=None)
    policies: list[PolicySummary] = output("The policies, ordered by name.")
