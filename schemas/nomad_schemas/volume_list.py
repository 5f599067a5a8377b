from nomad_schemas.core import Model, attr, output


class VolumeList(Model):
    """Lists CSI volumes."""

    id: str = output("The provider's address, then `/v1/volumes`.")
    type: str = attr("The kind of volume. Only `csi` is listed.", default="csi")
    namespace: str = attr("The namespace, or `*` for all.", default="default")
    node_id: str | None = attr("Only volumes in use on this node.", default=None)
    plugin_id: str | None = attr("Only volumes of this plugin.", default=None)
    volumes: list[dict[str, str]] = output(
        "The volumes, newest first, with the keys `id`, `namespace`, `name`, `external_id`, "
        "`access_mode`, `attachement_mode` (so spelt), `schedulable`, `plugin_id`, "
        "`plugin_provider`, `controller_required`, `controllers_healthy`, "
        "`controllers_expected`, `nodes_healthy` and `nodes_expected`."
    )
