from typing import Literal

from nomad_schemas.core import Duration, Model, attr, matches, output
from nomad_schemas.node import is_node_name
from nomad_schemas.operations.limits import positive


class Drain(Model):
    """Drains a node, and waits until it is empty and its work is healthy on other nodes.

    The node stays ineligible for new work. OpenTofu has no actions, and Terraform 1.14 and 1.15 run
    none on destroy. There, use [the resource of the same name](../resources/node_drain.md).
    Its page also says how a drain goes, and what the token needs.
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
    allow_loss: bool = attr(
        "Drain the node even if its services have no room elsewhere, if it is disconnected, or if "
        "the token cannot see all its work. Such services are stopped, and their ephemeral disks "
        "are not copied. Set it to tear a cluster down. A destroy uses the arguments in the state, "
        "so apply it first.",
        default=False,
        local=True,
    )
    timeout: Duration | None = attr(
        "How long to wait for the drain, and how long for a node of `node_name` to join. Unset "
        "is 5 minutes more than `deadline` for the drain, and 10 minutes to join.",
        default=None,
        local=True,
        check=positive,
    )


class NodeDrain(Drain, identity=("node_id", "on")):
    """Keeps a node drained, or drains it when the resource is destroyed.

    To *drain* a node is to move its allocations to other nodes, and to give it no new ones. With
    `on = "destroy"`, have the resource refer to its machine. Terraform then destroys it first, and
    the machine stays if the drain fails. A destroy uses the arguments in the state, so apply a new
    `deadline` first. To remove the resource without a drain, use a `removed` block with
    `destroy = false`.

    ## How a drain goes

    1. The node is made ineligible, and a dry run checks that its services fit on the other nodes.
       If they still do not after 10 seconds, the drain fails, having stopped nothing. Add a node,
       stop the job, or set `allow_loss`.
    2. Nomad moves each service as its `migrate` block says. The provider pauses the drain until
       each moved allocation is [healthy](../guides/operations.md), so a bad machine image does not
       take down the rest of the service. It also waits for a group's allocations on other nodes, if
       Nomad has never found them healthy.
    3. Batch jobs have until `deadline` to finish.
    4. The drain succeeds once the node is empty, each `ephemeral_disk` with `migrate = true` has
       been copied, and the moved services are healthy.

    A failure, a timeout or Ctrl-C cancels the drain. What still runs on the node stays there, and
    the node is as eligible as it was before. The next drain begins with what is left on the node.

    | Case | What happens |
    |---|---|
    | An allocation was unhealthy before the drain | The drain waits for its disk, not its health |
    | The node is down, or Nomad does not know its ID | There is nothing to wait for |
    | A failed release would replace a healthy allocation | The drain fails before it stops any |
    | The node is disconnected | The drain fails, since its tasks may still run |
    | Several nodes drain at once | Their dry runs count the same room, so one may fail later |

    ## What each change does

    | | `on = "create"` | `on = "destroy"` |
    |---|---|---|
    | Create | Drains the node | Undoes the drain of an earlier destroy, if there was one |
    | Destroy | Makes the node eligible | Drains the node, and leaves it ineligible |
    | The node is eligible again, or has new work | The next apply drains it | No change |
    | You name another node | Frees the old node, and drains the new one | Drains the old node |
    | A replacement for the same node | It ends up drained | Drains it, then makes it eligible |
    | The same, under `create_before_destroy` | It stays drained | Nothing. By name, it fails |

    A rename without `moved` fails the plan. Changing between a node's `node_id` and its `node_name`
    changes only the state. An ID or a name that is unknown at plan time counts as another node. If
    the node is down and a ready one has its `node_name`, the next apply takes that one.

    ## Replacing machines

    The drain has to be replaced with its machine. That happens by itself if `node_name` or
    `node_id` changes with the machine. Otherwise, add `replace_triggered_by`.

    Set `create_before_destroy` on both, so that the old node is drained only after the new one has
    joined. For this, each machine needs a node name of its own. With the same name, the apply fails
    and the old machine stays.
    [Building a cluster](../guides/cluster.md) has a complete example.

    ## What the token needs

    It needs `node { policy = "write" }`. In `namespace "*"`, and in each namespace for which it has
    a rule of its own, it needs `read-job` and `plan-job` (before Nomad 1.11.2: `submit-job`). Nomad
    hides the allocations that a token may not read, so a drain refuses to start with less.

    ## Limits

    - Nomad does not report a failed copy of an ephemeral disk, so a drain cannot notice one.
    - The dry run leaves out batch jobs. At `deadline`, Nomad stops them even if no other node has
      room.
    - After a failed replacement, you can go back to the old machines only if each old drain has
      been tried. After a kill, first apply the new image once more.
    """

    id: str = output("Same as `node_id`.", mirrors="node_id")
    on: Literal["create", "destroy"] = attr(
        "When the node is drained. With `create` it is drained while the resource exists, and "
        "eligible again afterwards. With `destroy` nothing happens until the destroy, which "
        "returns once the node is empty and its work is healthy on other nodes.",
        default="create",
        replace=True,
    )
