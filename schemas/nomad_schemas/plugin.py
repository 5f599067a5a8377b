from nomad_schemas.core import UNMAPPED, Duration, Model, attr, block, output

READ_LIMIT = "20m"


class PluginNode(Model):
    name: str = output("The node's ID.")
    healthy: bool = output("Whether the plugin is healthy on it.")
    healthy_description: str = output("The reason for that.", api="HealthDescription")


class ReadTimeout(Model):
    read: Duration | None = attr(f"How long to wait. The default is `{READ_LIMIT}`.", default=None)


class Plugin(Model):
    """Reads one CSI plugin, and can wait until it is ready for volumes."""

    id: str = output("Same as `plugin_id`.")
    plugin_id: str = attr("The plugin's ID.", api="ID")
    wait_for_registration: bool = attr(
        "Wait until Nomad knows the plugin.", default=False, local=True
    )
    wait_for_healthy: bool = attr(
        "Wait until every expected instance is healthy. That takes at least one node, and a "
        "controller if the plugin needs one.",
        default=False,
        local=True,
    )
    plugin_provider: str = output("The name that the storage driver reports.", api="Provider")
    plugin_provider_version: str = output("The driver's version.", api="Version")
    controller_required: bool = output("Whether the plugin needs a controller.")
    controllers_expected: int = output("How many controllers should be running.")
    controllers_healthy: int = output("How many controllers are healthy.")
    nodes_expected: int = output("How many nodes should be running it.")
    nodes_healthy: int = output("On how many nodes it is healthy.")
    nodes: list[PluginNode] = output("The nodes that run it, sorted by ID.", api=UNMAPPED)
    timeouts: ReadTimeout | None = block("Time limits.", default=None, local=True, single=True)


class Plugins(Model):
    """Lists the CSI plugins."""

    id: str = output("The provider's address, then `/v1/plugins`.")
    type: str = attr("The kind of plugin. Only `csi` is listed.", default="csi")
    plugins: list[dict[str, str]] = output(
        "The plugins, newest first, with the keys `id`, `provider`, `controller_required`, "
        "`controllers_healthy`, `controllers_expected`, `nodes_healthy` and `nodes_expected`."
    )
