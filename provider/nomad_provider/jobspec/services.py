"""What Nomad does to services as it stores a job. `registration` describes the method."""

import json
import re

from nomad_provider.client import Json
from nomad_provider.jobspec.walk import accept_stored, drop_added, pairs_by_name, pairs_by_position

_ENVOY_TASK = r"connect-(proxy|ingress|terminating|mesh):"
_ENVOY_PORT = r"connect-(proxy|terminating|mesh)-|svc_.+_ck_"
_GATEWAY_BINDING = (
    "EnvoyGatewayBindAddresses",
    "EnvoyGatewayBindTaggedAddresses",
    "EnvoyGatewayNoDefaultBind",
)


def match_services(owner: Json, stored: Json, names: dict[str, str], task_name: str = "") -> None:
    """Match the services of a group, or of the task of this name."""
    names = {**names, "TASK": task_name or "group"}
    names["BASE"] = "{JOB}-{TASKGROUP}-{TASK}".format(**names)
    for service in owner.get("Services", ()):
        name = re.sub(r"\$\{(\w+)\}", lambda m: names.get(m[1], m[0]), service.get("Name", ""))
        service["Name"] = name
        if task_name:
            service.setdefault("TaskName", task_name)
        for check in service.get("Checks", ()):
            check.setdefault("Name", f"service: {json.dumps(name, ensure_ascii=False)} check")
            if task_name or "TaskName" not in check:
                check["TaskName"] = service.get("TaskName")
    for service in (*owner.get("Services", ()), *stored.get("Services", ())):
        service.pop("Namespace", None)
    for service, stored_service in _service_pairs(owner, stored):
        identity = stored_service.get("Identity", {})
        if identity.get("Name", "").startswith("consul-service_"):
            given = {key: identity.get(key) for key in ("Name", "ServiceName")}
            service["Identity"] = (service.get("Identity") or identity) | given


def match_connect(group: Json, stored: Json) -> None:
    """Allow for the tasks, ports and settings that Consul Connect brings."""
    pairs = [pair for pair in _service_pairs(group, stored) if "Connect" in pair[0]]
    if not pairs:
        return
    for service, stored_service in pairs:
        _match_connected_service(service, stored_service)
    drop_added(group, stored, "Tasks", "Name", lambda t: re.match(_ENVOY_TASK, t.get("Kind", "")))
    for task, stored_task in pairs_by_name(group, stored, "Tasks"):
        if stored_task.get("Kind", "").startswith("connect-native:"):
            task["Kind"] = stored_task["Kind"]
    named_ports = {service["Connect"].get("SidecarService", {}).get("Port") for service, _ in pairs}

    def is_envoys(port: Json) -> object:
        label = port.get("Label", "")
        return port.get("To") == -1 and (label in named_ports or re.match(_ENVOY_PORT, label))

    for network, stored_network in pairs_by_position(group, stored, "Networks"):
        drop_added(network, stored_network, "DynamicPorts", "Label", is_envoys)


def _service_pairs(owner: Json, stored: Json) -> list[tuple[Json, Json]]:
    """Names need not be unique, so they count only once a service has come or gone."""
    as_many = len(owner.get("Services", ())) == len(stored.get("Services", ()))
    return list((pairs_by_position if as_many else pairs_by_name)(owner, stored, "Services"))


def _match_connected_service(service: Json, stored: Json) -> None:
    connect, stored_connect = service["Connect"], stored.get("Connect", {})
    # The name is stored with whatever `${…}` the server could resolve.
    fixed_parts = map(re.escape, re.split(r"\$\{[^}]*\}", service["Name"]))
    if re.fullmatch(".*".join(fixed_parts), stored.get("Name", "")):
        service["Name"] = stored.get("Name")
    if connect.get("Native"):
        accept_stored(service, stored, "TaskName")
    if "Gateway" in connect:
        proxy = connect["Gateway"].setdefault("Proxy", {})
        if not proxy.keys() & _GATEWAY_BINDING:
            stored_proxy = stored_connect.get("Gateway", {}).get("Proxy", {})
            accept_stored(proxy, stored_proxy, "ConnectTimeout", *_GATEWAY_BINDING)
    for own, theirs in ((service, stored), *pairs_by_position(service, stored, "Checks")):
        if re.match(_ENVOY_PORT, theirs.get("PortLabel", "")):
            accept_stored(own, theirs, "PortLabel")
    exposed = {check.get("Path") for check in service.get("Checks", ()) if check.get("Expose")}
    own, theirs = _expose_block(connect), _expose_block(stored_connect)
    theirs["Paths"] = [
        p for p in theirs["Paths"] if p in own["Paths"] or p.get("Path") not in exposed
    ]


def _expose_block(connect: Json) -> Json:
    """Return a sidecar's expose block, under the newer of the names that JSON may use."""
    proxy = connect.get("SidecarService", {}).get("Proxy", {})
    expose = proxy.pop("ExposeConfig", proxy.get("Expose", {}))
    block = proxy["Expose"] = {"Paths": expose.get("Path", expose.get("Paths", []))}
    return block
