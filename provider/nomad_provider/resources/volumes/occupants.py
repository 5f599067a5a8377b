"""Which of Nomad's volumes is where a new one should go, and whether it can be taken over."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.resources.volumes.csi_documents import as_in_nomad
from nomad_schemas.core import fields, from_api, known, replace
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import Created, Registered
from nomad_schemas.volumes.host import HostVolume, HostVolumeRegistration


class Occupant(NamedTuple):
    volume: Json
    #: Why the new resource cannot take it over, to end a sentence. None if it can.
    conflict: str | None

    @property
    def was_created(self) -> bool:
        """Tell whether a plugin made it. Only the size that it reported shows that for CSI."""
        is_csi = "ExternalID" in self.volume
        return bool(self.volume["Capacity" if is_csi else "PluginID"])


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
    held = as_in_nomad(type(wanted), same_id)
    # Nomad keeps these if they are left out.
    optional = ("parameters", "topology_request", "context", "capacity_min", "capacity_max")
    names = ["plugin_id", "external_id", "name", "capability"]
    names += [name for name in optional if getattr(wanted, name, None)]
    differences = _differences(replace(wanted, capability=wanted.capabilities), held, names)
    fs_types = [getattr(volume.mount_options, "fs_type", None) or "" for volume in (wanted, held)]
    if known([wanted.mount_options, *fs_types]) and fs_types[0] != fs_types[1]:
        differences.append("fs_type")
    return _taken_over_unless(differences, same_id)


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
    held = from_api(HostVolumeRegistration, namesake, wanted)
    names = ("namespace", "host_path", "capability", "capacity", "parameters")
    differences = _differences(wanted, held, names) + ["plugin_id"] * bool(held.plugin_id)
    return _taken_over_unless(differences, namesake)


def _differences(wanted: Volume, held: Volume, names: Iterable[str]) -> list[str]:
    """An unknown value is compared at apply."""
    declared = fields(type(wanted))
    return [
        name
        for name in names
        if known(value := getattr(wanted, name))
        and not declared[name].same(value, getattr(held, name))
    ]


def _taken_over_unless(differences: list[str], volume: Json) -> Occupant:
    return Occupant(volume, f" with another {' and '.join(differences)}" if differences else None)
