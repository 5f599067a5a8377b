"""What is timed: a number of resources of one type, and the commands that they go through."""

from typing import NamedTuple

APPLY = ("apply", "-auto-approve", "-no-color")
#: It fails unless the plan is empty.
NO_OP_PLAN = ("plan", "-detailed-exitcode", "-no-color")


class Step(NamedTuple):
    work: str
    command: tuple[str, ...]
    #: Whether 50 ms are added to each request.
    is_far: bool = False
    #: Whether every resource is edited first.
    edits: bool = False


CREATE = Step("create", APPLY)
PLAN = Step("no-op plan", NO_OP_PLAN)
# Any apply stores a refresh, even one without changes. A later plan can then rely on a list.
PLANS = (
    Step("first no-op apply", APPLY, is_far=True),
    PLAN,
    PLAN._replace(is_far=True),
)
UPDATE = Step("update", APPLY, edits=True)
DESTROY = Step("destroy", (*APPLY, "-destroy"))
LIFE = (CREATE, *PLANS, UPDATE, UPDATE._replace(is_far=True), DESTROY)


class Case(NamedTuple):
    #: The resources, as the table calls them after their number.
    noun: str
    type_name: str
    #: HCL, in which NAME is the name of one object, and var.revision grows with each edit.
    arguments: str
    size: int = 200
    steps: tuple[Step, ...] = LIFE
    rounds: int = 2


def _job(count=0, padding='""'):
    return f"""jobspec = templatefile("web.nomad.hcl.tftpl", {{
      name = NAME, revision = var.revision, count = {count}, padding = {padding}
    }})"""


_LINE = r"allow = 127.0.0.1:8080 # a line of fifty bytes...\n"
_MEGABYTE = f'replace(format("%20000s", ""), " ", "{_LINE}")'
_DESCRIBED = 'name = NAME\ndescription = "revision ${var.revision}"'
_VARIABLE = "path = NAME\nitems = { revision = var.revision }"
_POLICY = f'{_DESCRIBED}\nrules_hcl = "node {{ policy = \\"read\\" }}"'
_ROLE = f'{_DESCRIBED}\npolicy {{ name = "shared" }}'
_TOKEN = 'name = format("%s-%d", NAME, var.revision)\ntype = "client"\npolicies = ["shared"]'
_RULE = """description = "revision ${var.revision}"
auth_method = "shared"
bind_type = "policy"
bind_name = NAME"""
_VOLUME = """name = NAME
capacity_min = "${var.revision}.0 GiB"
capacity_max = "20 GiB"
capability {
  access_mode = "single-node-writer"
  attachment_mode = "file-system"
}"""
_HOST_VOLUME = f'{_VOLUME}\nplugin_id = "mkdir"'
_CSI_VOLUME = f'{_VOLUME}\nplugin_id = "hostpath"\nvolume_id = NAME'

#: What `make bench` times unless it is given names.
USUAL = {
    "job": Case("job", "nomad_job", _job(), size=1, rounds=6),
    "jobs": Case("jobs", "nomad_job", _job()),
    "variables": Case("variables", "nomad_variable", _VARIABLE),
    "policies": Case("policies", "nomad_acl_policy", _POLICY),
}
CASES = {
    **USUAL,
    "roles": Case("roles", "nomad_acl_role", _ROLE),
    "tokens": Case("tokens", "nomad_acl_token", _TOKEN),
    "binding_rules": Case("binding rules", "nomad_acl_binding_rule", _RULE),
    "namespaces": Case("namespaces", "nomad_namespace", _DESCRIBED),
    "node_pools": Case("node pools", "nomad_node_pool", _DESCRIBED),
    "host_volumes": Case("host volumes", "nomad_dynamic_host_volume", _HOST_VOLUME, size=50),
    "csi_volumes": Case("CSI volumes", "nomad_csi_volume", _CSI_VOLUME, size=50),
    "csi_volume": Case("CSI volume", "nomad_csi_volume", _CSI_VOLUME, size=1, rounds=6),
    "large_jobspec": Case(
        "job of 1 MB", "nomad_job", _job(padding=_MEGABYTE), 1, (CREATE, PLAN, UPDATE), rounds=1
    ),
    "waiting": Case(
        "job with `detach = false`",
        "nomad_job",
        f"{_job(count=1)}\ndetach = false",
        size=1,
        steps=(CREATE, UPDATE, DESTROY),
    ),
    "many_jobs": Case("jobs", "nomad_job", _job(), size=2000, steps=PLANS, rounds=1),
    "many_variables": Case("variables", "nomad_variable", _VARIABLE, 2000, PLANS, rounds=1),
}
