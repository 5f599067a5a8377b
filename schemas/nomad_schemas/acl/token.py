from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from nomad_schemas.acl.values import not_empty, not_negative, short_text
from nomad_schemas.core import Duration, Model, SetOf, attr, block, output
from nomad_schemas.core.types import String


class _Instant(String):
    """One of Nomad's times, spelt as the Go provider does. `{}` takes the fraction of a second."""

    def __init__(self, layout: str) -> None:
        self._layout = layout

    def from_api(self, value: Any) -> Any:
        if not value:
            return ""
        # A datetime would drop the nanoseconds.
        _, point, rest = value.partition(".")
        fraction = point + rest.removesuffix(rest.lstrip("0123456789"))
        return datetime.fromisoformat(value).astimezone(UTC).strftime(self._layout.format(fraction))


CreateTime = Annotated[str, _Instant("%Y-%m-%d %H:%M:%S{} +0000 UTC")]
ExpirationTime = Annotated[str, _Instant("%Y-%m-%dT%H:%M:%SZ")]

_CREATED = "When the token was made, as in `2024-01-02 03:04:05.123456789 +0000 UTC`."
_EXPIRES = "When the token expires, in RFC 3339 form. Empty if it never does."


class RoleLink(Model):
    id: str = attr("UUID of an existing role.", check=not_empty)
    name: str = output("Name of the role.")


class AclToken(Model, identity=("accessor_id",)):
    """A secret that authenticates requests to Nomad.

    The secret is kept in the state, so protect the state as you would the token.

    A plan that refreshes replaces a token that has expired by your machine's clock. An update
    keeps the expiration time. A lifetime outside the servers' limits fails the plan, if the
    provider talks to a server. If a value that would replace the token is unknown in the plan,
    the plan shows an update, which makes a new token only if the value turns out to differ.
    """

    id: str = output("Same as `accessor_id`.", api="AccessorID")
    accessor_id: str = output("The UUID that names the token. It is not secret.", stable=True)
    secret_id: str = output(
        "The token itself.",
        sensitive=True,
        stable=True,
        deprecated="The ephemeral nomad_acl_token reads the secret without storing it again.",
    )
    name: str | None = attr("A label. It need not be unique.", default=None, check=short_text)
    type: Literal["client", "management"] = attr(
        "A `management` token may do anything; a `client` token needs `policies` or a `role`."
    )
    policies: SetOf[str] | None = attr("Names of the token's policies.", default=None)
    role: SetOf[RoleLink] = block("A role that the token has.", default=None, api="Roles")
    global_: bool = attr("Whether the token works in every region.", default=False, replace=True)
    expiration_ttl: Duration = attr(
        "How long the token lives, within the servers' limits. Zero means for ever.",
        default="0s",
        api="ExpirationTTL",
        check=not_negative,
        replace=True,
    )
    create_time: CreateTime = output(_CREATED, stable=True)
    expiration_time: ExpirationTime = output(_EXPIRES, stable=True)


class TokenSummary(Model):
    accessor_id: str = output("The UUID that names the token.")
    name: str = output("The token's label.")
    type: str = output("`client` or `management`.")
    policies: list[str] = output("Names of the token's policies.")
    roles: SetOf[RoleLink] = output("The token's roles.")
    global_: bool = output("Whether the token works in every region.")
    create_time: CreateTime = output(_CREATED)
    expiration_time: ExpirationTime = output(_EXPIRES)


class _TokenDetails(TokenSummary):
    accessor_id: str = attr("The UUID that names the token.")
    policies: SetOf[str] = output("Names of the token's policies.")
    secret_id: str = output("The token itself.", sensitive=True)
    expiration_ttl: Duration = output("The lifetime that it was given.", api="ExpirationTTL")


class EphemeralAclToken(_TokenDetails):
    """Reads an existing ACL token for one run, keeping its secret out of the plan and the state."""

    expiration_time: ExpirationTime = output(
        "When the token expires, in RFC 3339 form. Null if it never does."
    )


class AclTokenLookup(
    _TokenDetails,
    deprecated="This data source stores the secret in the state. "
    "The ephemeral nomad_acl_token does not.",
):
    """Reads one ACL token. If there is none, every attribute is null."""

    id: str = output("Same as `accessor_id`.", api="AccessorID")


class AclTokenList(Model):
    """Lists ACL tokens, without their secrets."""

    id: str = output("Always `nomad-tokens`.")
    prefix: str | None = attr("Only tokens whose accessor ID starts with this.", default=None)
    acl_tokens: list[TokenSummary] = output(
        "The tokens, oldest first. With a `prefix`, they are ordered by accessor ID."
    )
