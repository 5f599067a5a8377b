from typing import Literal

from nomad_schemas.acl.values import short_text, valid_name
from nomad_schemas.core import Model, attr, output


class AclBindingRule(Model, identity=("id",)):
    """Decides what a login through an auth method is granted.

    Nomad cannot move a rule to another method, or take its `bind_name` away. Those edits show as
    an update, which makes a new rule before it deletes the old.
    """

    id: str = output("The UUID that Nomad gave the rule.")
    auth_method: str = attr("Name of the auth method.", replace=True, check=valid_name)
    description: str | None = attr("What the rule is for.", default=None, check=short_text)
    selector: str | None = attr(
        "An expression over the login's mapped claims. Unset matches every login.", default=None
    )
    bind_type: Literal["role", "policy", "management"] = attr(
        "What is granted. Changing it to `management` makes a new rule."
    )
    bind_name: str | None = attr(
        "Name of the role or policy, which may use the mapped claims. Not for `management`.",
        default=None,
    )
