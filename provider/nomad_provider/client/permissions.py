"""What Nomad wants of a token, in the words of its ACL policies.

A need is a text, in which `$namespace` and `$name` stand for those of the request, or a function
that returns one. Where Nomad accepts several capabilities, it names the narrowest. A token that is
refused can rarely read the servers' version, so a capability that only newer versions know is
named together with what the older ones want.
"""

from collections.abc import Callable
from string import Template
from urllib.parse import unquote

from nomad_provider.client.request import Request

Need = str | Callable[[Request], str]


def spell_out(need: Need, request: Request, name: str) -> str:
    namespace = request.query.get("namespace", "default")
    return Template(need if isinstance(need, str) else need(request)).safe_substitute(
        namespace="at least one namespace" if namespace == "*" else f'the namespace "{namespace}"',
        name=unquote(name),
    )


def rule(block: str, policy: str) -> str:
    return f'{block} {{ policy = "{policy}" }}'


def capability(name: str, before_1_11_2: str = "") -> str:
    need = f"the capability {name} in $namespace"
    return f"{need} (before Nomad 1.11.2: {before_1_11_2})" if before_1_11_2 else need


def job_capability(name: str) -> str:
    """One of the parts into which Nomad has split submit-job."""
    return capability(name, before_1_11_2="submit-job")


def on_sentinel(name: str) -> str:
    return f'sentinel {{ capabilities = ["{name}"] }} (before Nomad 1.11.3: {MANAGEMENT})'


def on_variable(name: str) -> str:
    return f'the capability {name} for the variables path "$name" in $namespace'


def on_node_pool(name: str) -> str:
    return f'the capability {name} in node_pool "$name"'


MANAGEMENT = "a management token"
VALID_TOKEN = "a token that it knows"
PLUGIN_READ = rule("plugin", "read")
TO_PARSE = (
    f"{capability('parse-job')}. If the cluster has several regions, note that the agent at this "
    "address parses every jobspec, and refuses a token that is local to another region. With such "
    "a token, set address to an agent of that region, or use a global token"
)


def _to_submit(name: str, request: Request) -> str:
    overrides = (request.body or {}).get("PolicyOverride")
    return job_capability(name) + (", and sentinel-override there" if overrides else "")


def to_plan(request: Request) -> str:
    return _to_submit("plan-job", request)


def to_stop(request: Request) -> str:
    purges = request.query.get("purge") == "true"
    return job_capability("purge-job" if purges else "deregister-job")


def to_register(request: Request) -> str:
    """A job needs more for each volume that it mounts, and for a CSI plugin that it runs."""
    needs = [_to_submit("register-job", request)]
    for group in request.body["Job"].get("TaskGroups") or ():
        for volume in (group.get("Volumes") or {}).values():
            if volume.get("Type") == "csi":
                needs += ["csi-mount-volume there", PLUGIN_READ]
            else:
                mount = "mount-readonly" if volume.get("ReadOnly") else "mount-readwrite"
                needs.append(f'{mount} in host_volume "{volume.get("Source")}"')
        if any(task.get("CSIPluginConfig") for task in group.get("Tasks") or ()):
            needs.append("csi-register-plugin there")
    return ", and ".join(dict.fromkeys(needs))
