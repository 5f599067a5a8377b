"""Drains of the spare node. A service, the tenant, prefers it and can run on the work node."""

from contextlib import contextmanager

from acceptance.support.jobspecs import jobspec
from acceptance.walk import rules
from acceptance.walk.kinds.base import Kind
from acceptance.walk.kinds.work import logging_script, prestart
from acceptance.walk.outcome import Seen
from tools.dev_agent import wait_for

#: While the workspace has a file of this name, the tenant does not become healthy.
TENANT_GATE = "tenant-waits"
_TENANT = "tenant"
_NODE = "/v1/node/{}"


class Drains(Kind):
    """The object is the node, for as long as it is ineligible and empty."""

    type_name, written = "nomad_node_drain", "/v1/node/.*/(drain|eligibility)"
    naming, varying = ("node_id",), ()
    edits = ("add", "add", "remove", "rename", "move", "replace", "write_by_hand", "delete_by_hand")
    modifiers, edits_after_plan = ("create_before_destroy",), ()
    rules = rules.DRAIN_RULES
    exclusive = single = runs_tasks = True

    def __init__(self, *places):
        super().__init__(*places)
        self.node_id = self.cluster.spare_node
        self._has_tenant = self._has_evicted = False
        assert self.cluster.work_node

    def name_for(self, prefix, number):
        return self.node_id

    def arguments(self, name, content):
        return {"node_id": name}

    def held_name(self, attributes, seen_by_name):
        return attributes["node_id"]

    def _tenants(self):
        """Return the tenant's allocations on the spare node, and those that run elsewhere."""
        live = self.nomad.live_allocations(_TENANT)
        here = [each for each in live if each["NodeID"] == self.node_id]
        return here, [a for a in live if a not in here and a["ClientStatus"] == "running"]

    def find(self, name):
        node = self.nomad.get(_NODE, name)
        return node["SchedulingEligibility"] == "ineligible" and not self._tenants()[0]

    def look(self, name):
        return Seen(None, None, name) if self.find(name) else None

    def damage(self, names, outcome):
        here, elsewhere = self._tenants()
        had_tenant, self._has_tenant = self._has_tenant, bool(here)
        if outcome.succeeded and had_tenant and not (here or elsewhere):
            yield "the node is empty, and the work that it had runs nowhere"
        if self._has_evicted:
            yield "a service was stopped, although no other node had room for it"

    @contextmanager
    def occupy(self, names):
        if self.nomad.get(_NODE, self.node_id)["SchedulingEligibility"] != "eligible":
            yield set()
            return
        with self.cluster.running("pinned", job='node_pool = "spare"') as pinned:
            yield set(names)
            self._has_evicted = (
                self.nomad.get("/v1/allocation/{}", pinned)["DesiredStatus"] != "run"
            )

    def prepare(self, name):
        """Make the node eligible, and start the tenant there."""

        def has_arrived():
            here, _ = self._tenants()
            return any((each["DeploymentStatus"] or {}).get("Healthy") for each in here)

        self.nomad.put(f"{_NODE}/drain", name, body={"MarkEligible": True})
        self.nomad.delete("/v1/job/{}", _TENANT)
        wait_for(lambda: not self.nomad.live_allocations(_TENANT), "the tenant to end")
        placement = (
            'node_pool = "all"\nmigrate {\nmin_healthy_time = "10ms"\n}\n'
            f'affinity {{\nattribute = "${{node.unique.id}}"\nvalue = "{name}"\nweight = 100\n}}\n'
            'constraint {\nattribute = "${node.pool}"\noperator = "!="\nvalue = "default"\n}'
        )
        first = prestart(logging_script(self.folder, _TENANT, 1, TENANT_GATE))
        self.nomad.run_job(jobspec(_TENANT, job=placement, group=first))
        self._has_tenant = wait_for(has_arrived, "the tenant")

    def write(self, name, content):
        """Give the node work, and cordon it."""
        self.prepare(name)
        self.nomad.put(f"{_NODE}/eligibility", name, body={"Eligibility": "ineligible"})

    def delete(self, name):
        self.prepare(name)


class DrainsOnDestroy(Drains):
    """The object is the tenant's allocation on the node, which only the destroy may move."""

    edits = ("add", "add", "remove", "rename", "move", "replace")
    rules = rules.LAST_DRAIN_RULES

    def arguments(self, name, content):
        return {"node_id": name, "on": "destroy"}

    def find(self, name):
        return next(iter(self._tenants()[0]), None)

    def look(self, name):
        return (tenant := self.find(name)) and Seen(None, None, tenant["ID"])

    def delete(self, name):
        self.nomad.delete("/v1/job/{}", _TENANT)
