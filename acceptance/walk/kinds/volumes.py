"""Volumes and snapshots, whose data the walk marks with a file."""

import hashlib
import json
import uuid
from contextlib import contextmanager
from pathlib import Path

from acceptance.volume_safety import support as volumes
from acceptance.volume_safety.support import API_WRITER, CSI_PATH, GIB, HOST_PATH, WRITER
from acceptance.walk.kinds.base import RENAMES, Kind
from acceptance.walk.outcome import Content, Seen
from tools.dev_agent import IS_ROOT, wait_for


def _marker_in(folder):
    """Storage that has no marker is new, and gets one."""
    marker = folder / "marker"
    if folder.is_dir() and not marker.exists():
        marker.write_text(uuid.uuid4().hex)
    return marker.read_text() if marker.exists() else None


class Volumes(Kind):
    """A volume's version is a size in GiB, since that can be edited in place."""

    exclusive = True
    modifiers = (*Kind.modifiers, "allow_replacement", "unknown_ending")
    size_key: str

    def content(self, live):
        return Content(live[self.size_key] // GIB)

    def data(self, live):
        return _marker_in(self.storage(live)) if self.owns_data else None

    def disk(self, name):
        """Return the storage that a registration of this name points at, made only once."""
        folder = self.cluster.csi_root / "volumes" / name
        if not (made := self.folder / f"{name}.made").exists():
            made.touch()
            folder.mkdir(parents=True)
            (folder / "marker").write_text(name)
        return folder

    def damage(self, names, outcome):
        for name in () if self.owns_data else names:
            if not (self.disk(name) / "marker").exists():
                yield f"the disk {name} is gone"


class CsiVolumes(Volumes):
    type_name, path, written = volumes.CSI, CSI_PATH, "/v1/volume/csi/[^/]*/(create|delete)"
    naming, varying, size_key = ("volume_id", "name"), ("capacity_max",), "RequestedCapacityMax"
    owns_data, registered_by = True, "external_id"

    def __init__(self, *places):
        super().__init__(*places)
        self.disks = self.cluster.csi_root / "volumes"

    def arguments(self, name, content):
        sizes = {"capacity_min": "1GiB", "capacity_max": f"{content.version}GiB"}
        return volumes.csi_arguments(name, secrets={}, **sizes)

    def storage(self, live):
        return self.disks / live["ExternalID"]

    def write(self, name, content, path=f"{CSI_PATH}/create", **fields):
        sizes = {"RequestedCapacityMin": GIB, "RequestedCapacityMax": content.version * GIB}
        volumes.write_csi(self.nomad, name, path, **sizes, **fields)

    def delete(self, name):
        self.nomad.delete(f"{CSI_PATH}/delete", name)

    def use(self, name):
        """Have a job claim the volume and stop again, which only root can do."""

        def is_free():
            volume = self.find(name)
            return not (volume["Allocations"] or volume["WriteAllocs"])

        if IS_ROOT:
            self.nomad.delete("/v1/job/{}", volumes.claim(self.nomad, name))
            wait_for(is_free, "the claim to end", 180)


class CsiRegistrations(CsiVolumes):
    type_name, written = volumes.REGISTRATION, "/v1/volume/csi/[^/]*"
    naming = ("volume_id", "name", "external_id")
    modifiers = (*Kind.modifiers, "unknown_ending")
    exclusive = owns_data = False

    def arguments(self, name, content):
        disk = {"external_id": self.disk(name).name, "context": volumes.CONTEXT}
        return super().arguments(name, content) | disk

    def write(self, name, content):
        disk = {"ExternalID": self.disk(name).name, "Context": volumes.CONTEXT}
        super().write(name, content, CSI_PATH, **disk)

    def delete(self, name):
        self.nomad.delete(CSI_PATH, name)


class HostVolumes(Volumes):
    type_name, written = volumes.HOST, "/v1/volume/host/(?!register).*"
    varying, size_key = ("capacity_max",), "RequestedCapacityMaxBytes"
    owns_data = renames_in_place = True
    registered_by = "host_path"

    def name_for(self, prefix, number):
        # A job with per_alloc asks for such a name without its index.
        return super().name_for(prefix, number) + ("[0]" if self.owns_data and number % 2 else "")

    def arguments(self, name, content):
        size = f"{content.version}GiB"
        return volumes.host_arguments(name, capacity_max=size, node_id=self.nomad.node_id)

    def find(self, name):
        found = (v for v in self.nomad.get("/v1/volumes", type="host") if v["Name"] == name)
        return next((self.nomad.find(HOST_PATH, volume["ID"]) for volume in found), None)

    def storage(self, live):
        return Path(live["HostPath"])

    def write(self, name, content, verb="create", **fields):
        volume = {
            "ID": (self.find(name) or {}).get("ID", ""),
            "Name": name,
            "NodeID": self.nomad.node_id,
            "RequestedCapabilities": [API_WRITER],
            self.size_key: content.version * GIB,
            **(fields or {"PluginID": "mkdir"}),
        }
        self.nomad.put(f"/v1/volume/host/{verb}", body={"Volume": volume})

    def delete(self, name):
        self.nomad.delete(HOST_PATH, self.find(name)["ID"])

    @contextmanager
    def occupy(self, names):
        ready = [name for name in names if (self.find(name) or {}).get("State") == "ready"]
        mounts = "".join(
            f'volume "v{i}" {{\ntype = "host"\nsource = "{name.removesuffix("[0]")}"\n'
            f"per_alloc = {json.dumps(name.endswith('[0]'))}\n}}\n"
            for i, name in enumerate(ready)
        )
        with self.cluster.running(f"user-of-{self.type_name}", group=mounts):
            yield set(ready)


class HostRegistrations(HostVolumes):
    type_name, written = volumes.HOST_REGISTRATION, "/v1/volume/host/(?!create).*"
    naming, varying, size_key = ("name", "host_path"), ("capacity",), "CapacityBytes"
    modifiers, owns_data = CsiRegistrations.modifiers, False

    def arguments(self, name, content):
        return {
            "name": name,
            "node_id": self.nomad.node_id,
            "host_path": str(self.disk(name)),
            "capacity": f"{content.version}GiB",
            "capability": WRITER,
        }

    def write(self, name, content):
        super().write(name, content, "register", HostPath=str(self.disk(name)))


class Snapshots(Kind):
    """The test plugin cannot list its snapshots, so nobody edits them by hand."""

    type_name, written, varying = "nomad_csi_snapshot", "/v1/volumes/snapshot", ()
    edits = ("add", "remove", "change_name", "swap_names", "move", "replace", *RENAMES)
    modifiers, edits_after_plan = ("create_before_destroy",), ()
    exclusive = owns_data = rotates = True
    can_be_read = False
    source = "source-of-the-walk"

    def __init__(self, *places):
        super().__init__(*places)
        self.snapshots = self.cluster.csi_root / "snapshots"
        if not self.nomad.find(CSI_PATH, self.source):
            volumes.write_csi(self.nomad, self.source)

    def arguments(self, name, content):
        return {"name": name, "volume_id": self.source}

    def held_name(self, attributes, seen_by_name):
        return attributes["name"]

    def find(self, name):
        folder = self.snapshots / f"snap-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
        return folder if folder.is_dir() else None

    def look(self, name):
        data = (folder := self.find(name)) and _marker_in(folder)
        return data and Seen(content=None, import_id=None, birth=data, data=data)

    def delete(self, name):
        self.nomad.delete(self.written, plugin_id="hostpath", snapshot_id=self.find(name).name)
