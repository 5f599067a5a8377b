import base64

import pytest

from acceptance.support.jobspecs import NO_RETRIES, jobspec
from acceptance.volume_safety.support import CSI, csi_arguments
from tools.fault_proxy import LOSE_REPLY, Answer, FaultProxy

PLANTED = "planted"
HTTP_AUTH = f"user:{PLANTED}-password"
# Without a deadline, Nomad fails a deployment with its first unhealthy allocation.
FAILS_AT_ONCE = NO_RETRIES + '\nupdate {\nprogress_deadline = "0s"\n}'


@pytest.fixture
def declare(terraform, csi_root, name):
    """Return a function that plants a secret in every place that holds one."""
    header = {"name": "X-Key", "value": f"{PLANTED}-header"}
    terraform.declare("provider", "nomad", http_auth=HTTP_AUTH, headers=header)

    def declare(edition, task="", **job):
        secret = f"{PLANTED}-{edition}"
        task += f"""
            env {{
              A = var.plain
              B = var.hidden
            }}
            template {{
              destination = "local/file"
              data        = "{secret}-template"
            }}"""
        text = jobspec(name, top='variable "plain" {}\nvariable "hidden" {}', task=task, **job)
        hcl2 = {"vars": {"plain": f"{secret}-var"}, "vars_wo": {"hidden": f"{secret}-hidden"}}
        terraform.declare("resource", "nomad_job", "it", jobspec=text, hcl2=hcl2, detach=False)
        terraform.declare("resource", "nomad_variable", "it", path=name, items={"a": secret})
        volume = csi_arguments(name, secrets={"a": f"{secret}-volume"})
        terraform.declare("resource", CSI, "it", **volume)

    return declare


def test_no_secret_reaches_a_diagnostic_or_the_log(terraform, proxy, declare, tmp_path):
    log = tmp_path / "trace.log"
    terraform.environment.update(TF_LOG="trace", TF_LOG_PATH=str(log))
    secrets = (PLANTED, proxy.token, base64.b64encode(HTTP_AUTH.encode()).decode())

    declare("first")
    proxy.inject(LOSE_REPLY, "PUT /v1/(jobs|var/.*|volume/.*)", times=3)
    runs = [terraform.try_apply().succeeded()]
    declare("second")
    # What a careless proxy or plugin does: quote the request.
    echo = f"{proxy.token} Basic {secrets[2]} {PLANTED}-header"
    proxy.inject(Answer(400, f"{echo} {PLANTED}-second-volume"), "PUT /v1/volume/.*")
    proxy.inject(Answer(400, f"{echo} {PLANTED}-second"), "PUT /v1/var/.*")
    proxy.inject(Answer(400, echo), "PUT /v1/jobs")
    runs.append(terraform.try_apply().failed("Basic (sensitive)"))
    declare("third", task="no_such_argument = 1")
    runs.append(terraform.try_plan().failed("no_such_argument"))
    declare("fourth", task="user = var.hidden", group=FAILS_AT_ONCE)  # a task's event quotes it
    runs.append(terraform.try_apply().failed("Driver Failure", "(sensitive)"))

    ours = [line for line in log.read_text().splitlines() if "terraform-provider-nomad" in line]
    assert any("PUT /v1/jobs" in line for line in ours)
    lines = [*ours, *(line for run in runs for line in (run.errors + run.warnings).splitlines())]
    assert [line for line in lines if any(secret in line for secret in secrets)] == []


def test_a_redirect_to_another_host_is_not_followed(terraform, proxy, nomad):
    terraform.declare("data", "nomad_node_pool", "it", name="default")
    with FaultProxy(nomad) as other:
        elsewhere = other.address.replace("127.0.0.1", "localhost")
        for scheme in ("http", "https"):
            location = f"{elsewhere.replace('http', scheme)}/v1/node/pool/default"
            proxy.inject(Answer(307, headers={"Location": location}))
            terraform.try_plan().failed(f"a redirect to {location}")
    assert other.requests == []


def test_a_secret_is_masked_when_nomad_escapes_it(terraform, name):
    service = 'service {\nprovider = "nomad"\nname = var.hidden\n}'
    text = jobspec(name, top='variable "hidden" {}', group=service)
    hidden = f'{PLANTED} "one" \\ \t\u200b\n{PLANTED} two'
    terraform.declare(
        "resource", "nomad_job", "it", jobspec=text, hcl2={"vars_wo": {"hidden": hidden}}
    )
    assert PLANTED not in terraform.try_plan().failed("(sensitive)").errors
