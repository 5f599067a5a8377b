"""What Nomad wants of a token, in the words of its ACL policies.

Each need is a function of the request. Where Nomad accepts several capabilities, it names the
narrowest. A token that is refused can rarely read the servers' version, so a capability that only
newer versions know is named together with what the older ones want.
"""

from collections.abc import Callable
from urllib.parse import unquote

from nomad_provider.client.request import Request

Need = Callable[[Request], str]


def namespace_of(request: Request) -> str:
    name = request.query.get("namespace", "default")
    return "at least one namespace" if name == "*" else f'the namespace "{name}"'


def token(kind: str) -> Need:
    return lambda _: kind


def rule(block: str, policy: str) -> Need:
    return token(f'{block} {{ policy = "{policy}" }}')


def capability(name: str) -> Need:
    return lambda request: f"the capability {name} in {namespace_of(request)}"


def since(version: str, need: Need, *, before: str) -> Need:
    return lambda request: f"{need(request)} (before Nomad {version}: {before})"


def job_capability(name: str) -> Need:
    """One of the parts into which Nomad has split submit-job."""
    return since("1.11.2", capability(name), before="submit-job")


def on_sentinel(name: str) -> Need:
    need = token(f'sentinel {{ capabilities = ["{name}"] }}')
    return since("1.11.3", need, before="a management token")


def both(first: Need, second: Need) -> Need:
    return lambda request: f"{first(request)}, and {second(request)}"


def on_variable(name: str) -> Need:
    def need(request: Request) -> str:
        path = unquote(request.path.removeprefix("/v1/var/"))
        return f'the capability {name} for the variables path "{path}" in {namespace_of(request)}'

    return need


def on_node_pool(name: str) -> Need:
    def need(request: Request) -> str:
        pool = request.body["Name"] if request.body else unquote(request.path.split("/")[4])
        return f'the capability {name} in node_pool "{pool}"'

    return need


def in_its_namespace(request: Request) -> str:
    name = unquote(request.path.rpartition("/")[2])
    return f'any capability, such as list-jobs, in the namespace "{name}"'


MANAGEMENT = token("a management token")
VALID_TOKEN = token("a token that it knows")
PLUGIN_READ = rule("plugin", "read")


def _to_submit(name: str, request: Request) -> str:
    overrides = (request.body or {}).get("PolicyOverride")
    return job_capability(name)(request) + (", and sentinel-override there" if overrides else "")


def to_plan(request: Request) -> str:
    return _to_submit("plan-job", request)


def to_stop(request: Request) -> str:
    purges = request.query.get("purge") == "true"
    return job_capability("purge-job" if purges else "deregister-job")(request)


def to_register(request: Request) -> str:
    """A job needs more for each volume that it mounts, and for a CSI plugin that it runs."""
    needs = [_to_submit("register-job", request)]
    for group in request.body["Job"].get("TaskGroups") or ():
        for volume in (group.get("Volumes") or {}).values():
            if volume.get("Type") == "csi":
                needs += ["csi-mount-volume there", PLUGIN_READ(request)]
            else:
                mount = "mount-readonly" if volume.get("ReadOnly") else "mount-readwrite"
                needs.append(f'{mount} in host_volume "{volume.get("Source")}"')
        if any(task.get("CSIPluginConfig") for task in group.get("Tasks") or ()):
            needs.append("csi-register-plugin there")
    return ", and ".join(dict.fromkeys(needs))


def to_parse(request: Request) -> str:
    return (
        f"{capability('parse-job')(request)}. If the cluster has several regions, note that the "
        "agent at this address parses every jobspec, and refuses a token that is local to another "
        "region. With such a token, set address to an agent of that region, or use a global token"
    )
