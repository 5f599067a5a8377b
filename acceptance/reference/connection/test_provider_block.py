import base64
import tempfile

import pytest

from acceptance.support import CREATE, UPDATE, Expression, late
from tools.fault_proxy import FaultProxy


def basic(credentials):
    return f"Basic {base64.b64encode(credentials.encode()).decode()}"


@pytest.mark.both_clis
def test_arguments_beat_variables(terraform, read_through, proxy):
    terraform.environment.update(NOMAD_TOKEN="wrong", NOMAD_REGION="mars", NOMAD_HTTP_AUTH="a:b")
    headers = [("X-Team", "ops"), ("x-team", "dev"), ("X-City", "Zürich ${x}\r\n")]
    read_through(
        explicit={
            "address": f"{proxy.address}/",
            "secret_id": f"\ufeff{proxy.token}\r\n",
            "region": "global",
            "http_auth": "zoë:pass:word",
            "headers": [{"name": name, "value": value} for name, value in headers],
        }
    )
    (request,) = proxy.requests
    assert request.target == "/v1/node/pool/default?region=global"
    assert request.headers["X-Nomad-Token"] == proxy.token
    assert request.headers["Authorization"] == basic("zoë:pass:word")
    assert request.headers.get_all("X-Team") == ["ops", "dev"]
    assert request.headers["X-City"].encode("latin-1").decode() == "Zürich ${x}"


@pytest.mark.both_clis
def test_variables_and_a_unix_socket(terraform, read_through, nomad):
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,  # a socket's path must be short
        FaultProxy(nomad, socket_path=f"{folder}/api.sock") as proxy,
    ):
        terraform.use(proxy)
        terraform.environment.update(NOMAD_REGION="global", NOMAD_HTTP_AUTH="user")
        read_through(bare={}, ignoring={"ignore_env_vars": {"NOMAD_REGION": True}})
    assert {request.query.get("region") for request in proxy.requests} == {"global", None}
    assert {request.headers["Authorization"] for request in proxy.requests} == {basic("user:")}


@pytest.mark.both_clis
def test_an_unknown_address_contacts_nothing(terraform, proxy, name):
    terraform.use(proxy)  # not even the address in the environment
    pool = terraform.resource("nomad_node_pool")
    # Terraform tells the provider how this one starts: it is a refined unknown.
    partly_known = Expression('"http://${terraform_data.late_host.output}"')
    for action, address in ((CREATE, late(proxy.address)), (UPDATE, partly_known)):
        host = proxy.address.removeprefix("http://")
        terraform.declare(
            "resource", "terraform_data", "late_host", input=host, triggers_replace=action
        )
        terraform.declare("provider", "nomad", address=address)
        proxy.requests.clear()
        pool.plan(action, "-out=saved", name=name, description=action)
        assert proxy.requests == []
        terraform.run("apply", "-json", "saved").succeeded()
        assert proxy.get("/v1/node/pool/{}", name)["Description"] == action
    terraform.use(proxy.agent)
    terraform.remove("provider", "nomad")


def test_bad_settings_name_the_attribute(terraform):
    def plan_fails(blocks):
        providers = [{"alias": f"p{n}", **block} for n, block in enumerate(blocks.values())]
        terraform.declare("provider", nomad=providers)
        for n in range(len(blocks)):
            terraform.declare(
                "data", "nomad_node_pool", f"p{n}", name="all", provider=f"nomad.p{n}"
            )
        terraform.try_plan().failed(*blocks)

    plan_fails(
        {
            "ca_file cannot be set together with ca_pem": {"ca_file": "a", "ca_pem": "b"},
            "must be an HTTP header name": {"headers": [{"name": "X Y", "value": "z"}]},
        }
    )
    plan_fails(
        {
            "Invalid address": {"address": "127.0.0.1:4646"},
            "Cannot read ca_file: absent.pem": {"ca_file": "absent.pem"},
            "Check secret_id": {"secret_id": ""},
        }
    )
