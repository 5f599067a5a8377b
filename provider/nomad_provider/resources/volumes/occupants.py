"""Which of Nomad's volumes is where a new one should go, and whether it can be taken over."""

from collections.abc import Callable
from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.resources.volumes.csi_documents import as_in_nomad
from nomad_schemas.core import fields, known
from nomad_schemas.volumes.csi import Created, Registered
from nomad_schemas.volumes.host import HostVolume, HostVolumeRegistration


class Occupant(NamedTuple):
    volume: Json
    #: Why the new resource cannot take it over, to end a sentence. None if it can.
    conflict: str | None


def of_csi_volume(
    wanted: Created, same_id: Json | None, others: Callable[[], list[Json]]
) -> Occupant | None:
    if same_id:
        return Occupant(same_id, "")
    for other in others():
        if (other["PluginID"], other["Name"]) == (wanted.plugin_id, wanted.name):
            return Occupant(
                other,
                " with the same name. The plugin would give both the same storage, so a "
                "second volume needs another name",
            )
    return None


def of_csi_registration(wanted: Registered, same_id: Json | None) -> Occupant | None:
    if same_id is None:
        return None
    held, declared = as_in_nomad(type(wanted), same_id), fields(type(wanted))
    conflicts = [
        name
        for name in ("plugin_id", "external_id", "name", "parameters", "topology_request")
        if known(value := getattr(wanted, name))
        and not declared[name].same(value, None)
        and not declared[name].same(value, getattr(held, name))
    ]
    return Occupant(same_id, f" with another {' and '.join(conflicts)}" if conflicts else None)


def of_host_volume(
    wanted: HostVolume, namesakes: list[Json], nodes: Callable[[], list[Json]]
) -> Occupant | None:
    """The name is in the way only if it is taken on every node that Nomad could choose."""
    by_node, pool = {volume["NodeID"]: volume for volume in namesakes}, wanted.node_pool
    if not by_node:
        return None
    if known(wanted.node_id) and wanted.node_id:
        choices = [wanted.node_id.lower()]
    else:
        choices = [n["ID"] for n in nodes() if not known(pool) or pool in ("", n["NodePool"])]
    if choices and all(node in by_node for node in choices):
        return Occupant(by_node[choices[0]], f' under the name "{wanted.name}"')
    return None


def of_host_registration(wanted: HostVolumeRegistration, namesake: Json | None) -> Occupant | None:
    if namesake is None:
        return None
    same_path = not known(wanted.host_path) or namesake["HostPath"] == wanted.host_path
    same_home = not known(wanted.home) or namesake["Namespace"] == wanted.home
    ours = same_path and same_home and not namesake["PluginID"]
    return Occupant(namesake, None if ours else f' under the name "{wanted.name}"')
