"""Finding what Nomad has no list of: the scheduler's settings, and each node's dynamic metadata."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from nomad_provider.client import Json, Nomad
from nomad_provider.client.errors import RequestError
from nomad_provider.commands.export.scope import NODE_META, SCHEDULER
from nomad_provider.listing import Entry
from nomad_provider.resources import scheduler_config

_READERS = 8
_SECONDS_FOR_A_NODE = 10


def scheduler_entry(nomad: Nomad) -> Entry:
    settings = scheduler_config.fetch(nomad)
    key = scheduler_config.id_of_region(nomad)
    return Entry(SCHEDULER, key, "", "scheduler", settings, _has_defaults(settings))


def _has_defaults(settings: Json) -> bool:
    preempting = [name for name, is_on in settings["PreemptionConfig"].items() if is_on]
    return (
        settings["SchedulerAlgorithm"] == "binpack"
        and not settings["MemoryOversubscriptionEnabled"]
        and preempting == ["SystemSchedulerEnabled"]
    )


def metadata_entries(
    nomad: Nomad, managed: Collection[tuple[str, str]], silent_nodes: list[str]
) -> Iterator[Entry]:
    """Yield each node's keys that are not managed, and add to the nodes that did not answer."""

    def dynamic(node: Json) -> Json | None:
        try:
            reply = nomad.get(
                "/v1/client/metadata", node_id=node["ID"], seconds=_SECONDS_FOR_A_NODE
            )
        except RequestError:
            return None
        return reply.get("Dynamic") or {}

    nodes = [node for node in nomad.get_all("/v1/nodes") if node["Status"] != "down"]
    readers = ThreadPoolExecutor(_READERS)
    try:
        for node, meta in zip(nodes, readers.map(dynamic, nodes), strict=True):
            if meta is None:
                silent_nodes.append(node["Name"])
                continue
            # A null hides a key of the client's configuration, which no resource can do.
            keys = [
                k for k in sorted(meta) if meta[k] is not None and (node["ID"], k) not in managed
            ]
            if keys:
                yield Entry(NODE_META, f"{node['ID']}/{','.join(keys)}", "", node["Name"], node)
    finally:
        readers.shutdown(wait=False, cancel_futures=True)
