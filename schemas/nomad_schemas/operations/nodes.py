from typing import Literal

from nomad_schemas.core import Duration, Model, attr, matches, output
from nomad_schemas.node import is_node_name
from nomad_schemas.operations.limits import positive


class Drain(Model):
    """Drains a node, and waits until it is empty and its work is healthy on other nodes.

    The node stays ineligible for new work. A node that is gone or down is no error. In OpenTofu,
    or to drain a node before its machine is destroyed, use
    [the resource of the same name](../resources/node_drain.md).
    [Day-two operations](../guides/operations.md) says more.
    """

    node_id: str | None = attr(
        "The node's ID. Set either this or `node_name`.",
        default=None,
        computed=True,
        replace=True,
        check=matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "be a node's full ID"),
    )
    node_name: str | None = attr(
        "The node's name, which is known before the node has joined the cluster. The provider "
        "waits until exactly one live node has this name, and is ready.",
        default=None,
        local=True,
        replace=True,
        conflicts=("node_id",),
        check=is_node_name,
    )
    deadline: Duration = attr(
        "After this long, Nomad kills the allocations that have neither moved nor finished.",
        default="1h",
        local=True,
        check=positive,
    )
    ignore_system_jobs: bool = attr("Leave the allocations of system jobs running.", default=False)
    timeout: Duration | None = attr(
        "How long to wait for the drain, and how long for a node of `node_name` to join. Unset "
        "is 5 minutes more than `deadline` for the drain, and 10 minutes to join.",
        default=None,
        local=True,
        check=positive,
    )


class NodeDrain(Drain, identity=("node_id", "on")):
    """Keeps a node drained, or drains it when the resource is destroyed.

    A node that is gone or down is no error. [Day-two operations](../guides/operations.md) says
    what a rename or a replacement does.
    """

    id: str = output("Same as `node_id`.", mirrors="node_id")
    on: Literal["create", "destroy"] = attr(
        "When the node is drained. With `create` it is drained while the resource exists, and "
        "eligible again afterwards. With `destroy` nothing happens until the destroy, which "
        "returns once the node is empty and its work is healthy on other nodes.",
        default="create",
        replace=True,
    )
