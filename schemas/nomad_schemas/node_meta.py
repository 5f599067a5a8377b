import re
from collections.abc import Mapping

from nomad_schemas.core import UNMAPPED, Duration, Model, attr, block, matches, output
from nomad_schemas.node import JOIN_LIMIT, is_node_name

_IDENTIFIER = r"[^\W\d][\w-]*"


def _dotted_identifiers(meta: Mapping[str, str]) -> None:
    for key in meta:
        if not all(re.fullmatch(_IDENTIFIER, part) for part in key.split(".")):
            raise ValueError(f'cannot have the key "{key}": keys are identifiers, joined by dots')


class NodeMetaTimeouts(Model):
    create: Duration | None = attr(
        f"How long to wait for `node_name` to be ready. The default is `{JOIN_LIMIT}`.",
        default=None,
    )


class NodeMeta(Model, identity=("node_id",)):
    """Dynamic metadata of one client node. It owns only the keys that it declares.

    A key that is removed goes back to the value in the client's configuration file, or away if
    it has none there. An apply waits until the servers, which place jobs, have seen the change.
    An import takes over only the keys that its ID lists. A new key fails the apply if somebody else
    has given it another dynamic value.

    Another node shows as an update, which gives it the metadata before the old node loses it.
    """

    id: str = output("Same as `node_id`.", mirrors="node_id")
    node_id: str = attr(
        "The node's ID. Set this or `node_name`.",
        default=None,
        api=UNMAPPED,
        computed=True,
        replace=True,
        check=matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "be a node's full ID"),
    )
    node_name: str | None = attr(
        "The node's name. The apply waits until that node has joined and is ready. If the node "
        "goes down and a new one takes its name, the next apply gives the metadata to the new one.",
        default=None,
        local=True,
        conflicts=("node_id",),
        check=is_node_name,
    )
    meta: dict[str, str] = attr("The keys and their values.", check=_dotted_identifiers)
    timeouts: NodeMetaTimeouts | None = block("Time limits.", default=None, local=True, single=True)
