"""What Nomad adds to a job as it stores it is no edit. The additions are those of its job hooks."""

from types import SimpleNamespace

import pytest

from nomad_provider.jobspec.comparing.compare import changes
from nomad_provider.jobspec.stored.rendered import rendered
from tests.jobspec import documents
from tests.jobspec.documents import SECOND

TASK = {"Name": "t", "KillTimeout": 5 * SECOND}
BRIDGE = {"Mode": "bridge"}


def differences(*jobs, **options):
    return [path for path, _ in changes(*jobs, **options)]


def job(task=(), group=(), **fields):
    return documents.job(TASK | dict(task), group, Region="global", Namespace="default", **fields)


def edits(wanted, stored, **options):
    # Only a job with a region or a namespace's pool needs the cluster.
    return differences(None, wanted, stored, **options)


def constraint(attribute, operand, value):
    return {"LTarget": f"${{attr.{attribute}}}", "Operand": operand, "RTarget": value}


def connected(service, envoy=None, ports=(), task=()):
    """Return a job on a bridge, with an Envoy task of this kind and these generated ports."""
    network = BRIDGE | {"DynamicPorts": [{"Label": label, "To": -1} for label in ports]}
    tasks = [TASK | dict(task), *([{"Name": "envoy", "Kind": f"{envoy}:api"}] if envoy else [])]
    services = [{"Name": "api", **service}]
    return job(group={"Services": services, "Networks": [network], "Tasks": tasks})


def gateway(kind, entry, addresses=None, **service):
    bound = {name: {"Address": "0.0.0.0", "Port": port} for name, port in (addresses or {}).items()}
    proxy = {"ConnectTimeout": 5 * SECOND, "EnvoyGatewayNoDefaultBind": bool(bound)}
    proxy["EnvoyGatewayBindAddresses"] = bound
    return {"Connect": {"Gateway": {kind: entry, "Proxy": proxy}}, **service}


def exposing(port=None, *paths):
    check = {"Name": "up", "Path": "/up", "Expose": True, "PortLabel": port}
    proxy = {"Expose": {"Paths": [{"Path": path, "ListenerPort": port} for path in paths]}}
    return {"Checks": [check], "Connect": {"SidecarService": {"Proxy": proxy}}}


SIDECAR = {"Connect": {"SidecarService": {}}}
NATIVE = {"Connect": {"Native": True}}
INGRESS = {"Listeners": [{"Port": 8080, "Services": [{"Name": "web"}]}]}
TERMINATING = {"Services": [{"Name": "db"}]}
CONSUL = constraint("consul.version", "semver", ">= 1.8.0")
SIGNALS = constraint("os.signals", "set_contains", "SIGHUP")
CHECK_PORT = "svc_api_ck_1a2b3c"

#: A canonical job, and what Nomad stores of it.
STORED = {
    "a constraint for a service": (
        job(group={"Services": [{"Name": "api"}]}),
        job(group={"Services": [{"Name": "api", "Namespace": "default"}], "Constraints": [CONSUL]}),
    ),
    "the names of a service and its check": (
        job({"Services": [{"Name": "${BASE}-${meta.x}", "Checks": [{"Type": "tcp"}]}]}),
        job(
            {
                "Services": [
                    {
                        "Name": "j-g-t-${meta.x}",
                        "TaskName": "t",
                        "Checks": [
                            {
                                "Type": "tcp",
                                "TaskName": "t",
                                "Name": 'service: "j-g-t-${meta.x}" check',
                            }
                        ],
                    }
                ]
            }
        ),
    ),
    "the default identity": (
        job({"Identities": [{"Name": "default", "Env": True, "ChangeSignal": "sighup"}]}),
        job({"Identity": {"Name": "default", "Env": True, "ChangeSignal": "SIGHUP"}}),
    ),
    "a link's key": (
        job(UI={"Links": [{"Label": "docs", "URL": "/docs"}]}),
        job(UI={"Links": [{"Label": "docs", "Url": "/docs"}]}),
    ),
    "an optional payload": (
        job(ParameterizedJob={}),
        job(ParameterizedJob={"Payload": "optional"}),
    ),
    "a task's scaling policy": (
        job({"ScalingPolicies": [{"Max": 3}]}),
        job({"ScalingPolicies": [{"Max": 3, "Enabled": True, "ID": "4f1c"}]}),
    ),
    "a sidecar": (connected(SIDECAR), connected(SIDECAR, "connect-proxy", ["connect-proxy-api"])),
    "a variable in a sidecar's name": (
        connected(SIDECAR | {"Name": "${NOMAD_JOB_NAME}-api"}),
        connected(SIDECAR | {"Name": "j-api"}, "connect-proxy", ["connect-proxy-j-api"]),
    ),
    "an exposed check": (
        connected(exposing()),
        connected(exposing(CHECK_PORT, "/up"), "connect-proxy", ["connect-proxy-api", CHECK_PORT]),
    ),
    "a native service": (
        connected(NATIVE),
        connected(NATIVE | {"TaskName": "t"}, task={"Kind": "connect-native:api"}),
    ),
    "an ingress gateway": (
        connected(gateway("Ingress", INGRESS)),
        connected(gateway("Ingress", INGRESS, {"web": 8080}), "connect-ingress"),
    ),
    "a terminating gateway": (
        connected(gateway("Terminating", TERMINATING)),
        connected(
            gateway(
                "Terminating", TERMINATING, {"default": -1}, PortLabel="connect-terminating-api"
            ),
            "connect-terminating",
            ["connect-terminating-api"],
        ),
    ),
    "a mesh gateway": (
        connected(gateway("Mesh", {})),
        connected(
            gateway("Mesh", {}, {"lan": -1, "wan": -1}), "connect-mesh", ["connect-mesh-api-lan"]
        ),
    ),
}
IDENTITY = {"Name": "consul-service_api", "ServiceName": "api", "Audience": ["consul.io"]}
#: The same, where the addition depends on the cluster, and a jobspec could hold it too.
STORED_BY_SOME = {
    "a default priority": (job(), job(Priority=70)),
    "the default pool": (job(), job(NodePool="default")),
    "an identity for Vault": (
        job({"Vault": {"Role": "r"}}),
        job({"Vault": {"Role": "r"}, "Identities": [{"Name": "vault_default"}]}),
    ),
    "an identity for Consul": (
        job(group={"Services": [{"Name": "api"}]}),
        job(group={"Services": [{"Name": "api", "Identity": IDENTITY}]}),
    ),
    "a port that a sidecar names": (
        connected({"Connect": {"SidecarService": {"Port": "mesh"}}}),
        connected({"Connect": {"SidecarService": {"Port": "mesh"}}}, "connect-proxy", ["mesh"]),
    ),
    "a field that the server does not know": (job({"Novel": 1}), job()),
    "a retired field": (
        job(group={"MaxClientDisconnect": 9}),
        job(group={"MaxClientDisconnect": None}),
    ),
}


@pytest.mark.parametrize("case", STORED | STORED_BY_SOME)
def test_what_nomad_adds_is_no_edit(case):
    assert edits(*(STORED | STORED_BY_SOME)[case]) == []


@pytest.mark.parametrize("case", STORED)
def test_a_job_is_rendered_alike_before_and_after_it_is_stored(case):
    wanted, stored = STORED[case]
    assert rendered(wanted) == rendered(stored)


@pytest.mark.parametrize(
    ("wanted", "stored", "path"),
    [
        (job(), job(group={"Constraints": [CONSUL]}), "Constraints[0]"),
        (job(group={"Constraints": [SIGNALS]}), job(group={"Constraints": None}), "Constraints[0]"),
        (job(), job({"Identities": [{"Name": "aws"}]}), 'task "t" > identity "aws"'),
        (
            connected(SIDECAR),
            connected(SIDECAR, "connect-proxy", ["debug"]),
            'Networks[0] > port "debug"',
        ),
        (
            connected(exposing()),
            connected(exposing(CHECK_PORT, "/up", "/admin"), "connect-proxy"),
            'service "api" > Connect > SidecarService',
        ),
        (
            connected(gateway("Ingress", INGRESS, {"web": 1})),
            connected(gateway("Ingress", INGRESS, {"web": 8080}), "connect-ingress"),
            'service "api" > Connect > Gateway > Proxy > EnvoyGatewayBindAddresses > web > Port',
        ),
        (
            job(group={"MaxClientDisconnect": 9}),
            job(group={"MaxClientDisconnect": 8}),
            "MaxClientDisconnect",
        ),
    ],
)
def test_an_edit_that_looks_like_nomads_work_still_shows(wanted, stored, path):
    assert edits(wanted, stored) == [f'group "g" > {path}']


def test_a_renamed_connect_service_shows():
    stored = connected(SIDECAR | {"Name": "other"}, "connect-proxy")
    assert edits(connected(SIDECAR), stored) == [
        'group "g" > service "api"',
        'group "g" > service "other"',
    ]


def test_counts_and_resources_can_be_left_to_an_autoscaler():
    wanted, stored = (job({"Resources": {"CPU": n}}, {"Count": n}) for n in (1, 2))
    count, cpu = 'group "g" > Count', 'group "g" > task "t" > Resources > CPU'
    assert edits(wanted, stored, ignore_counts=["other"]) == [count, cpu]
    assert edits(wanted, stored, ignore_counts=["g"]) == [cpu]
    assert edits(wanted, stored, ignore_resources=True) == [count]


def test_a_region_stores_a_multiregion_job_with_its_own_values():
    east = {"Name": "east", "Count": 3, "Datacenters": ["e1"], "Meta": {"zone": "e"}}
    regions = {"Regions": [{"Name": "west", "Count": 2}, east]}
    wanted = job(group={"Count": 0}, Multiregion=regions, Meta={"team": "a"})
    own = {"Multiregion": regions, "Datacenters": ["e1"], "Meta": {"team": "a", "zone": "e"}}
    stored = job(group={"Count": 3}, **own) | {"Region": "east"}
    client = SimpleNamespace(settings=SimpleNamespace(config=SimpleNamespace(region=None)))
    assert differences(client, wanted, stored) == []
    scaled = job(group={"Count": 2}, **own) | {"Region": "east"}
    assert differences(client, wanted, scaled) == ['group "g" > Count']
