"""The types that the walk edits: their arguments, and their objects as seen and edited by hand."""

import uuid
from pathlib import Path
from typing import NamedTuple

from acceptance.acl.objects import JWT_METHOD, RULES
from acceptance.safety.samples import public_key
from acceptance.support.jobspecs import idle
from acceptance.volumes import support as volumes
from acceptance.volumes.support import API_WRITER, CSI_PATH, GIB, HOST_PATH, WRITER


class Content(NamedTuple):
    """What an object is configured to hold. Only a job has more than a version."""

    version: int
    batch: bool = False
    missing_pool: bool = False


class Seen(NamedTuple):
    content: Content
    import_id: str
    create_index: int
    #: The text of a volume's marker file, which no other volume ever has.
    data: str | None = None


class Kind:
    type_name: str
    #: Where one object is read, and a pattern for the paths that are written.
    path: str
    written: str
    #: The arguments that name the object, and the others that differ between objects.
    naming, varying = ("name",), ("description",)
    #: Two resources cannot have one object.
    exclusive = False
    owns_data = False

    def __init__(self, nomad, csi_root, folder):
        self.nomad, self.csi_root, self.folder = nomad, csi_root, folder

    def arguments(self, name, content):
        return {"name": name, "description": str(content.version)}

    def name_in(self, attributes):
        return attributes[self.naming[0]]

    def find(self, name):
        return self.nomad.find(self.path, name)

    def content(self, live):
        return Content(int(live["Description"]))

    def import_id(self, live):
        return live.get("ID") or live["Name"]

    def data(self, live):
        return None

    def look(self, name):
        if live := self.find(name):
            seen = (self.content(live), self.import_id(live), live["CreateIndex"])
            return Seen(*seen, self.data(live))
        return None

    def write(self, name, content):
        self.nomad.put(self.path, name, body={"Name": name, "Description": str(content.version)})

    def delete(self, name):
        self.nomad.delete(self.path, name)


class Namespaces(Kind):
    type_name, path, written = "nomad_namespace", "/v1/namespace/{}", "/v1/namespace(/.*)?"


class NodePools(Kind):
    type_name, path, written = "nomad_node_pool", "/v1/node/pool/{}", "/v1/node/pool(s|/.*)"


class Policies(Kind):
    type_name, path, written = "nomad_acl_policy", "/v1/acl/policy/{}", "/v1/acl/policy/.*"

    def arguments(self, name, content):
        return super().arguments(name, content) | {"rules_hcl": RULES}

    def write(self, name, content):
        body = {"Name": name, "Description": str(content.version), "Rules": RULES}
        self.nomad.put(self.path, name, body=body)


class Roles(Kind):
    type_name, path, written = "nomad_acl_role", "/v1/acl/role/name/{}", "/v1/acl/role(/.*)?"
    exclusive = True
    policy = "for-roles-of-the-walk"

    def __init__(self, *places):
        super().__init__(*places)
        Policies(*places).write(self.policy, Content(0))

    def arguments(self, name, content):
        return super().arguments(name, content) | {"policy": {"name": self.policy}}

    def write(self, name, content):
        role = self.find(name) or {"Name": name, "Policies": [{"Name": self.policy}]}
        path = f"/v1/acl/role/{role['ID']}" if "ID" in role else "/v1/acl/role"
        self.nomad.put(path, body=role | {"Description": str(content.version)})

    def delete(self, name):
        self.nomad.delete("/v1/acl/role/{}", self.find(name)["ID"])


class AuthMethods(Kind):
    type_name, path = "nomad_acl_auth_method", "/v1/acl/auth-method/{}"
    written, varying = "/v1/acl/auth-method(/.*)?", ("token_name_format",)

    def arguments(self, name, content):
        config = {"jwt_validation_pub_keys": [public_key()]}
        return {"name": name, "token_name_format": str(content.version), "config": config} | (
            JWT_METHOD
        )

    def content(self, live):
        return Content(int(live["TokenNameFormat"]))

    def write(self, name, content):
        method = {
            "Name": name,
            "Type": "JWT",
            "TokenLocality": "local",
            "MaxTokenTTL": "10m",
            "TokenNameFormat": str(content.version),
            "Config": {"JWTValidationPubKeys": [public_key()]},
        }
        self.nomad.put(self.path, name, body=method)


class Variables(Kind):
    type_name, path, written = "nomad_variable", "/v1/var/{}", "/v1/var/.*"
    naming, varying = ("path",), ("items",)

    def arguments(self, name, content):
        return {"path": name, "items": {"version": str(content.version)}}

    def content(self, live):
        return Content(int(live["Items"]["version"]))

    def import_id(self, live):
        return f"{live['Path']}@default"

    def write(self, name, content):
        self.nomad.put(self.path, name, body={"Items": self.arguments(name, content)["items"]})


class Jobs(Kind):
    """They run no tasks. One that is stopped counts as missing."""

    type_name, path, written = "nomad_job", "/v1/job/{}", "/v1/job(s|/[^/]*)"
    naming, varying = ("jobspec",), ()

    def arguments(self, name, content):
        body = f'meta {{\nversion = "{content.version}"\n}}\n'
        body += 'node_pool = "missing"' if content.missing_pool else ""
        return {"jobspec": idle(name, type="batch" if content.batch else "service", job=body)}

    def name_in(self, attributes):
        return attributes["id"]

    def find(self, name):
        live = super().find(name)
        return None if live is None or live["Stop"] else live

    def content(self, live):
        return Content(int(live["Meta"]["version"]), live["Type"] == "batch")

    def write(self, name, content):
        stored = super().find(name)  # Nomad cannot change a job's type
        content = Content(content.version, stored["Type"] == "batch" if stored else content.batch)
        text = self.arguments(name, content)["jobspec"]
        job = self.nomad.put("/v1/jobs/parse", body={"JobHCL": text})
        submission = {"Source": text, "Format": "hcl2"}
        self.nomad.put("/v1/jobs", body={"Job": job, "Submission": submission})

    def delete(self, name):
        self.nomad.delete(self.path, name, purge="true")


class Volumes(Kind):
    """A volume's version is a size in GiB, since that can be edited in place."""

    exclusive = True
    size_key: str

    def content(self, live):
        return Content(live[self.size_key] // GIB)

    def data(self, live):
        """Storage that has no marker is new, and gets one."""
        if not self.owns_data:
            return None
        marker = self.storage(live) / "marker"
        if marker.parent.is_dir() and not marker.exists():
            marker.write_text(uuid.uuid4().hex)
        return marker.read_text() if marker.exists() else None

    def disk(self, name):
        """Return the storage that a registration of this name points at, made only once."""
        folder = self.csi_root / "volumes" / name
        if not (made := self.folder / f"{name}.made").exists():
            made.touch()
            folder.mkdir(parents=True)
            (folder / "marker").write_text(name)
        return folder

    def lost_disks(self, names):
        if self.owns_data:
            return []
        return [name for name in names if not (self.disk(name) / "marker").exists()]


class CsiVolumes(Volumes):
    type_name, path, written = volumes.CSI, CSI_PATH, "/v1/volume/csi/[^/]*/(create|delete)"
    naming, varying, size_key = ("volume_id", "name"), ("capacity_max",), "RequestedCapacityMax"
    owns_data = True

    def arguments(self, name, content):
        sizes = {"capacity_min": "1GiB", "capacity_max": f"{content.version}GiB"}
        return volumes.csi_arguments(name, **sizes)

    def storage(self, live):
        return self.csi_root / "volumes" / live["ExternalID"]

    def write(self, name, content, path=f"{CSI_PATH}/create", **fields):
        sizes = {"RequestedCapacityMin": GIB, "RequestedCapacityMax": content.version * GIB}
        volumes.write_csi(self.nomad, name, path, **sizes, **fields)

    def delete(self, name):
        self.nomad.delete(f"{CSI_PATH}/delete", name)


class CsiRegistrations(CsiVolumes):
    type_name, written = volumes.REGISTRATION, "/v1/volume/csi/[^/]*"
    naming = ("volume_id", "name", "external_id")
    exclusive = owns_data = False

    def arguments(self, name, content):
        return super().arguments(name, content) | {"external_id": self.disk(name).name}

    def write(self, name, content):
        super().write(name, content, CSI_PATH, ExternalID=self.disk(name).name)

    def delete(self, name):
        self.nomad.delete(CSI_PATH, name)


class HostVolumes(Volumes):
    type_name, written = volumes.HOST, "/v1/volume/host/(?!register).*"
    varying, size_key = ("capacity_max",), "RequestedCapacityMaxBytes"
    owns_data = True

    def arguments(self, name, content):
        return volumes.host_arguments(name, capacity_max=f"{content.version}GiB")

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


class HostRegistrations(HostVolumes):
    type_name, written = volumes.HOST_REGISTRATION, "/v1/volume/host/(?!create).*"
    naming, varying, size_key = ("name", "host_path"), ("capacity",), "CapacityBytes"
    owns_data = False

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


KINDS = {
    "job": Jobs,
    "namespace": Namespaces,
    "pool": NodePools,
    "policy": Policies,
    "role": Roles,
    "method": AuthMethods,
    "variable": Variables,
    "csi": CsiVolumes,
    "csi-registration": CsiRegistrations,
    "host": HostVolumes,
    "host-registration": HostRegistrations,
}
