from nomad_schemas.acl.values import not_negative
from nomad_schemas.core import Duration, Model, attr, output


class NodeIntroToken(Model):
    """Makes a short-lived token with which a new client node can join. Needs Nomad 1.11."""

    node_name: str | None = attr("Only a node of this name can use it.", default=None)
    node_pool: str | None = attr("The pool to join. Unset means `default`.", default=None)
    ttl: Duration | None = attr(
        "How long it lives, up to the servers' limit. Unset follows the servers.",
        default=None,
        api="TTL",
        check=not_negative,
    )
    jwt: str = output("The token.", api="JWT", sensitive=True)
