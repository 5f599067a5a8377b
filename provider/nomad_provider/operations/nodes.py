"""Finding a node by its name, which is known before the node has joined and has an ID."""

from nomad_provider.client import Deadline, Json, Nomad, NomadError
from nomad_provider.client.options import filter_for
from nomad_provider.diagnostics.errors import ProviderError

_ARGUMENT = ("node_name",)


def require_id_or_name(node_id: str | None, node_name: str | None) -> None:
    if node_id is None and node_name is None:
        raise ProviderError("Missing node", "Set node_id or node_name.", ("node_id",))


def await_node(nomad: Nomad, name: str, until: Deadline) -> str:
    """Wait until the node of this name is ready, and return its ID."""
    for nodes in nomad.watch("/v1/nodes", until=until, filter=filter_for("Name", name)):
        nodes = [_with_true_status(nomad, node) for node in _named(nodes, name)]
        if node_id := ready_node(nodes, name):
            return node_id
    raise not_ready(nodes, name, until.seconds)


def find_node(nomad: Nomad, name: str) -> str | None:
    """Return the ID of the node of this name if it is ready now, and is the only one."""
    nodes = _named(nomad.get("/v1/nodes", filter=filter_for("Name", name)), name)
    ready = [node["ID"] for node in nodes if node["Status"] == "ready"]
    return ready[0] if len(ready) == 1 else None


def _with_true_status(nomad: Nomad, node: Json) -> Json:
    """A machine that was drained and destroyed counts as ready until it misses a heartbeat."""
    if node["Status"] != "down" and node["SchedulingEligibility"] == "ineligible":
        try:
            nomad.get("/v1/client/metadata", node_id=node["ID"])
        except NomadError as error:
            if error.says("No path to node"):
                return {**node, "Status": "down"}
    return node


def ready_node(nodes: list[Json] | None, name: str) -> str | None:
    """Return the ID of the one live node of this name, or None if it is not ready yet."""
    live = [node for node in _named(nodes, name) if node["Status"] != "down"]
    if len(live) > 1:
        raise ProviderError(
            f'More than one node is named "{name}"',
            f"{_statuses(live)} Give each client its own name, or use node_id.",
            _ARGUMENT,
        )
    return next((node["ID"] for node in live if node["Status"] == "ready"), None)


def not_ready(nodes: list[Json] | None, name: str, seconds: float) -> ProviderError:
    found = _statuses(_named(nodes, name)) or "No node of that name has joined the cluster."
    return ProviderError(
        f'Node "{name}" was not ready within {seconds:g} s',
        f"{found} Check the name with `nomad node status`, and read the client's log.",
        _ARGUMENT,
    )


def _named(nodes: list[Json] | None, name: str) -> list[Json]:
    return [node for node in nodes or () if node["Name"] == name]


def _statuses(nodes: list[Json]) -> str:
    return " ".join(f"Node {node['ID']} is {node['Status']}." for node in nodes)
