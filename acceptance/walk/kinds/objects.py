"""Objects that hold only what is configured."""

import json

from acceptance.reference.acl.objects import JWT_METHOD, RULES
from acceptance.renaming.samples import public_key
from acceptance.support.jobspecs import idle
from acceptance.walk.kinds.base import BULK_EDITS, Kind
from acceptance.walk.outcome import Content


class Namespaces(Kind):
    type_name, path, written = "nomad_namespace", "/v1/namespace/{}", "/v1/namespace(/.*)?"


class NodePools(Kind):
    type_name, path, written = "nomad_node_pool", "/v1/node/pool/{}", "/v1/node/pool(s|/.*)"


class Policies(Kind):
    type_name, path, written = "nomad_acl_policy", "/v1/acl/policy/{}", "/v1/acl/policy/.*"
    edits = (*Kind.edits, *BULK_EDITS)

    def arguments(self, name, content):
        return super().arguments(name, content) | {"rules_hcl": RULES}

    def write(self, name, content):
        body = {"Name": name, "Description": str(content.version), "Rules": RULES}
        self.nomad.put(self.path, name, body=body)


class Roles(Kind):
    type_name, path, written = "nomad_acl_role", "/v1/acl/role/name/{}", "/v1/acl/role(/.*)?"
    edits = (*Kind.edits, *BULK_EDITS)
    exclusive = renames_in_place = True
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
    edits = (*Kind.edits, *BULK_EDITS)

    def arguments(self, name, content):
        return {"path": name, "items": _items(content)}

    def content(self, live):
        return Content(int(live["Items"]["version"]))

    def import_id(self, live):
        return f"{live['Path']}@default"

    def write(self, name, content):
        self.nomad.put(self.path, name, body={"Items": _items(content)})

    def use(self, name):
        """Take the variable's lock, and release it."""
        body = {"Items": self.find(name)["Items"], "Lock": {"TTL": "10m"}}
        locked = self.nomad.put(self.path, name, body=body, **{"lock-acquire": ""})
        self.nomad.put(self.path, name, body={"Lock": locked["Lock"]}, **{"lock-release": ""})


class Secrets(Variables):
    """Variables whose items are write-only."""

    varying, edits = ("items_wo", "items_wo_version"), Kind.edits
    is_write_only = True

    def arguments(self, name, content):
        items = json.dumps(_items(content))
        return {"path": name, "items_wo": items, "items_wo_version": content.version}


def _items(content):
    return {"version": str(content.version)}


class Jobs(Kind):
    """They run no tasks, and never finish. One that is stopped counts as missing."""

    type_name, path, written = "nomad_job", "/v1/job/{}", "/v1/job(s|/[^/]*)"
    naming, varying = ("jobspec",), ()
    edits = (*Kind.edits, *BULK_EDITS, *("change_type", "need_missing_pool") * 2)
    modifiers = ("unknown_name", "create_before_destroy")

    def arguments(self, name, content):
        body = f'meta {{\nversion = "{content.version}"\n}}\n'
        body += "parameterized {}\n" if content.batch else ""
        body += 'node_pool = "missing"' if content.missing_pool else ""
        return {"jobspec": idle(name, type="batch" if content.batch else "service", job=body)}

    def name_in(self, attributes):
        return attributes["id"]

    def find(self, name):
        live = super().find(name)
        return None if live is None or live["Stop"] else live

    def content(self, live):
        return Content(int(live["Meta"]["version"]), live["Type"] == "batch")

    def look(self, name):
        if seen := super().look(name):
            versions = self.nomad.get("/v1/job/{}/versions", name)["Versions"]
            stops = (job["JobModifyIndex"] for job in versions if job["Stop"])
            return seen._replace(last_stop=max(stops, default=0))
        return None

    def write(self, name, content):
        stored = super().find(name)  # Nomad cannot change a job's type
        content = Content(content.version, stored["Type"] == "batch" if stored else content.batch)
        text = self.arguments(name, content)["jobspec"]
        job = self.nomad.put("/v1/jobs/parse", body={"JobHCL": text})
        submission = {"Source": text, "Format": "hcl2"}
        self.nomad.put("/v1/jobs", body={"Job": job, "Submission": submission})

    def delete(self, name):
        self.nomad.purge_job(name)

    def use(self, name):
        if not self.find(name)["ParameterizedJob"]:
            self.nomad.put("/v1/job/{}/evaluate", name, body={"JobID": name})
