from nomad_schemas.acl.values import short_text, valid_name
from nomad_schemas.core import Model, SetOf, attr, block, output


class PolicyLink(Model):
    name: str = attr("Name of an existing policy.", check=valid_name)


class AclRole(Model, identity=("id",)):
    """A named group of ACL policies that tokens can be given.

    Tokens refer to a role by its ID, so a create never takes over a role that exists. Import it.
    """

    id: str = output("The UUID that Nomad gave the role.")
    name: str = attr("Unique name of the role. It can change in place.", check=valid_name)
    description: str | None = attr("What the role is for.", default=None, check=short_text)
    policy: SetOf[PolicyLink] = block(
        "A policy that the role grants.", default=None, api="Policies", min_items=1
    )


class RoleSummary(Model):
    id: str = output("UUID of the role.")
    name: str = output("Name of the role.")
    description: str = output("What the role is for.")
    policies: SetOf[PolicyLink] = output("The policies that the role grants.")


class AclRoleLookup(RoleSummary):
    """Reads one ACL role. If there is none, every attribute is null."""

    id: str = attr("UUID of the role.")


class AclRoleList(Model):
    """Lists the ACL roles that the provider's token may see."""

    id: str = output("Always `nomad-roles`.")
    prefix: str | None = attr("Only roles whose ID starts with this.", default=None)
    acl_roles: list[RoleSummary] = output("The roles, ordered by ID.")
