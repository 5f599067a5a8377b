"""Narrowed exports, narrow tokens and failures, each in a namespace of the shared agent."""

import json
import os
import pty
import signal
from contextlib import suppress

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import SECRET, VARIABLE, parsed, post
from acceptance.reference.acl.objects import SigningKey, new_jwt_method
from acceptance.reference.objects.enterprise import Enterprise
from acceptance.support.jobspecs import idle
from nomad_provider.jobspec.stored.submission import SECRETS_LEFT_OUT
from tools.dev_agent import wait_for
from tools.fault_proxy import ALWAYS, HANG, Answer


@pytest.fixture
def namespace(nomad, name):
    """A namespace with the job `web` in it."""
    nomad.put("/v1/namespace", body={"Name": name})
    post(nomad, parsed(nomad, idle("web")) | {"Namespace": name})
    yield name
    for job in nomad.get("/v1/jobs", namespace=name):
        nomad.purge_job(job["ID"], name)


@pytest.mark.core
def test_narrowing_and_a_narrow_token(nomad, namespace, export, tmp_path):
    text = idle("secretive", **VARIABLE)
    job = parsed(nomad, text, value=SECRET) | {"Namespace": namespace}
    submission = {"Source": text, "Format": "hcl2", "Variables": SECRETS_LEFT_OUT}
    nomad.put("/v1/jobs", body={"Job": job, "Submission": submission})
    web = f"nomad_job.{namespace}_web"

    summary = export(nomad, "one", "--namespace", namespace)
    assert reading.resources(tmp_path / "one").keys() == {web, f"nomad_namespace.{namespace}"}
    assert "1 job: run with write-only variables" in summary
    assert SECRET not in str(reading.files(tmp_path))

    # It may not parse, which is how the export learns Nomad's defaults.
    rules = f'namespace "{namespace}" {{ capabilities = ["list-jobs", "read-job"] }}'
    summary = export(
        nomad, "two", "--type=nomad_job,acl_binding_rule", token=nomad.new_token(rules)
    )
    assert "ACL binding rules: the token may not list them" in summary
    assert "hides from this token" in summary
    ((address, body),) = reading.resources(tmp_path / "two").items()
    assert (address, reading.text(body["namespace"])) == (web, namespace)
    spelt_out = json.loads((tmp_path / f"two/jobs/{namespace}_web.nomad.json").read_text())
    assert spelt_out["TaskGroups"][0]["Count"] == 0


def test_a_failure_leaves_nothing(nomad, namespace, proxy, export, start_export, tmp_path):
    narrowed = ("new/module", "--namespace", namespace)
    unknown = "00000000-0000-0000-0000-000000000001"
    assert "refused the credentials" in export(nomad, *narrowed, token=unknown, status=1)
    assert "Set NOMAD_TOKEN" in export(nomad, *narrowed, token="", status=1)
    assert 'no namespace "typo"' in export(nomad, "new", "--namespace=typo", status=1)
    proxy.inject(Answer(500, "disk on fire"), "GET /v1/job/web")
    assert "disk on fire" in export(proxy, *narrowed, status=1)

    hang = proxy.inject(HANG, "GET /v1/job/web", times=ALWAYS)
    terminal, its_end = pty.openpty()
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    process = start_export(proxy, *narrowed, stderr=its_end)
    signal.signal(signal.SIGHUP, inherited)
    os.close(its_end)
    wait_for(lambda: hang.hits, "the read")
    process.send_signal(signal.SIGHUP)
    shown = b""
    with suppress(OSError):  # how a terminal ends
        while chunk := os.read(terminal, 1000):
            shown += chunk
    os.close(terminal)
    process.communicate()
    assert process.returncode == 1
    assert b"Listing jobs" in shown
    assert b"Nothing was written" in shown
    assert not list(tmp_path.iterdir())


def test_enterprise_objects_and_one_that_needs_its_secret(nomad, name, export, tmp_path, terraform):
    key = {"PemKey": SigningKey().private_pem, "KeyID": "one", "KeyIDHeader": "kid"}
    assertion = {"KeySource": "private_key", "PrivateKey": key}
    oidc = {"OIDCDiscoveryURL": nomad.address, "OIDCClientID": "nomad"}
    new_jwt_method(nomad, name, **oidc, OIDCClientAssertion=assertion)
    with Enterprise(nomad) as enterprise:
        limit = {"Region": "global", "RegionLimit": {"CPU": 500}}
        enterprise.store("/v1/quota", {"Name": "small", "Limits": [limit]})
        enterprise.store("/v1/namespace", {"Name": "team", "Quota": "small"})
        policy = {"Name": "all", "Scope": "submit-job", "EnforcementLevel": "advisory"}
        enterprise.store("/v1/sentinel/policy", policy | {"Policy": "main = rule {\n  true\n}"})
        export(enterprise, "module", "--type=namespace,quota_specification,sentinel_policy")
        resources = reading.resources(tmp_path / "module")
        quota = resources["nomad_namespace.team"]["quota"]
        assert reading.reference(quota) == "nomad_quota_specification.small.name"
        for file, body in reading.files(tmp_path / "module").items():
            terraform.write(body if file != "providers.tf" else "", file)
        terraform.use(enterprise)
        actions = {address: change["actions"] for address, change in terraform.planned().items()}
        terraform.use(nomad)
    assert list(actions.values()) == [["no-op"]] * 3

    summary = export(nomad, "methods", "--type=acl_auth_method")
    nomad.delete("/v1/acl/auth-method/{}", name)
    address, files = f"nomad_acl_auth_method.{name}", reading.files(tmp_path / "methods")
    assert f"{address} is commented out" in summary
    assert address not in reading.resources(tmp_path / "methods")
    assert f"#   to = {address}" in files["imports.tf"]
    assert "pem_key" in files["acl_auth_methods.tf"]
