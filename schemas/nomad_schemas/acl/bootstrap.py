from nomad_schemas.core import Duration, Model, TrimmedText, attr, block, matches, output

CREATE_LIMIT = "5m"

_is_uuid = matches(
    r"(?i)\ufeff?\s*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\s*",
    "be a UUID, such as `uuidgen` prints",
)


class BootstrapTimeouts(Model):
    create: Duration | None = attr(
        f"How long to wait for the cluster to come up. The default is `{CREATE_LIMIT}`. If the "
        "provider block sets `wait_for_cluster`, that is the limit instead.",
        default=None,
    )


class AclBootstrap(Model, identity=("accessor_id",)):
    """Bootstraps a cluster's ACL system with a management token that you supply.

    It waits for a cluster that is still starting. It is safe to repeat: a cluster on which the
    token already works is left as it is. Nomad cannot undo a bootstrap, so destroying this
    resource only forgets it, and the token keeps working. The provider needs no token of its own
    for it, except a management token to import it.

    If the servers lose their data, apply this resource alone first, with `-target`. Until then no
    token works, so no other resource can be refreshed. [Building a cluster](../guides/cluster.md)
    has the steps.
    """

    id: str = output("Same as `accessor_id`.", api="AccessorID")
    accessor_id: str = output("The UUID that names the token. It is not secret.")
    secret_id_wo: TrimmedText = attr(
        "The token, a UUID. After the bootstrap it can only change to another management token.",
        write_only=True,
        check=_is_uuid,
    )
    secret_id_wo_version: int | None = attr(
        "Change it to apply a new `secret_id_wo`. Unset, the provider notices changes itself.",
        default=None,
        version_of="secret_id_wo",
    )
    timeouts: BootstrapTimeouts | None = block(
        "Time limits.", default=None, local=True, single=True
    )
