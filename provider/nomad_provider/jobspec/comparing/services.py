"""What Nomad does to services as it stores a job. `registration` describes the method."""

import json
import re
from collections.abc import Collection

from nomad_provider.client import Json
from nomad_provider.jobspec.walk import accept_stored, drop_added, pairs_by_name, pairs_by_position

_ENVOY_TASK = r"connect-(proxy|ingress|terminating|mesh):"
_ENVOY_PORT = r"connect-(proxy|terminating|mesh)-|svc_.+_ck_"
_CONNECT_TIMEOUT = 5 * 10**9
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
        service.pop("CheckRestart", None)  # each check has its copy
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
    drop_added(group, stored, "Tasks", "Name", _is_envoy_task)
    for task, stored_task in pairs_by_name(group, stored, "Tasks"):
        if stored_task.get("Kind", "").startswith("connect-native:"):
            task["Kind"] = stored_task["Kind"]
    named_ports = {service["Connect"].get("SidecarService", {}).get("Port") for service, _ in pairs}
    for network, stored_network in pairs_by_position(group, stored, "Networks"):
        drop_added(
            network,
            stored_network,
            "DynamicPorts",
            "Label",
            lambda p: _is_envoy_port(p, named_ports),
        )


def drop_connect_additions(job: Json, group: Json) -> None:
    """Take out what Consul Connect brings and no jobspec writes, or fill it in where it is sure."""
    services = [service for service in group.get("Services", ()) if "Connect" in service]
    if not services:
        return
    drop_added({}, group, "Tasks", "Name", _is_envoy_task)
    tasks = group["Tasks"]
    for task in tasks:
        if task.get("Kind", "").startswith("connect-native:"):
            del task["Kind"]
    for network in group.get("Networks", ()):
        drop_added({}, network, "DynamicPorts", "Label", lambda p: _is_envoy_port(p, []))
    names = {
        "${NOMAD_JOB_ID}": job.get("ID", ""),
        "${NOMAD_JOB_NAME}": job.get("Name", ""),
        "${NOMAD_GROUP_NAME}": group.get("Name", ""),
        "${NOMAD_NAMESPACE}": job.get("Namespace", ""),
    }
    for service in services:
        service["Name"] = re.sub(r"\$\{\w+\}", lambda m: names.get(m[0], m[0]), service["Name"])
        if service["Connect"].get("Native") and len(tasks) == 1:
            service.setdefault("TaskName", tasks[0].get("Name"))
        checks = service.get("Checks", ())
        for block in (service, *checks):
            if re.match(_ENVOY_PORT, block.get("PortLabel", "")):
                del block["PortLabel"]
        exposed = {(c.get("Path"), c.get("PortLabel")) for c in checks if c.get("Expose")}
        expose = _expose_block(service["Connect"])
        expose["Paths"] = [
            path
            for path in expose["Paths"]
            if (path.get("Path"), path.get("ListenerPort")) not in exposed
            and not re.match(_ENVOY_PORT, path.get("ListenerPort", ""))
        ]
        if "Gateway" in service["Connect"]:
            _drop_usual_binding(service["Connect"]["Gateway"])


def _drop_usual_binding(gateway: Json) -> None:
    """Take out the addresses that Nomad gives a gateway on a bridge."""
    proxy = gateway.setdefault("Proxy", {})
    proxy.setdefault("ConnectTimeout", _CONNECT_TIMEOUT)
    ports = {"lan": -1, "wan": -1} if "Mesh" in gateway else {"default": -1}
    if "Ingress" in gateway:
        ports = {
            service.get("Name"): listener.get("Port")
            for listener in gateway["Ingress"].get("Listeners", ())
            for service in listener.get("Services", ())
        }
    usual = {name: {"Address": "0.0.0.0", "Port": port} for name, port in ports.items()}
    if [proxy.get(key) for key in _GATEWAY_BINDING] == [usual, None, True]:
        del proxy["EnvoyGatewayBindAddresses"], proxy["EnvoyGatewayNoDefaultBind"]


def _is_envoy_task(task: Json) -> object:
    return re.match(_ENVOY_TASK, task.get("Kind", ""))


def _is_envoy_port(port: Json, named_ports: Collection[str]) -> object:
    label = port.get("Label", "")
    return port.get("To") == -1 and (label in named_ports or re.match(_ENVOY_PORT, label))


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
