import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import idle
from acceptance.support.witness import unmatched_keys
from nomad_schemas.namespace import Namespace

PATH = "/v1/namespace/{}"


@pytest.mark.core
@pytest.mark.covers("nomad_namespace", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    namespace = terraform.resource("nomad_namespace")
    namespace.apply(
        CREATE, name=name, description="First", capabilities={"enabled_task_drivers": ["exec"]}
    )
    namespace.apply(
        UPDATE,
        name=name,
        meta={"env": late("dev")},
        capabilities={"disabled_task_drivers": ["b", "a"]},
    )
    stored = nomad.get(PATH, name)
    assert (stored["Description"], stored["Meta"]) == ("", {"env": "dev"})
    assert stored["Capabilities"]["DisabledTaskDrivers"] == ["b", "a"]
    assert not stored["Capabilities"]["EnabledTaskDrivers"]
    namespace.configure(
        name=name, meta={"env": "dev"}, capabilities={"disabled_task_drivers": ["b", "a"]}
    )
    namespace.verify_import(name)
    namespace.apply(UPDATE, name=name)
    stored = nomad.get(PATH, name)
    assert (stored["Meta"], stored["Capabilities"]) == ({}, None)
    namespace.plan(REPLACE, name=f"{name}-renamed")
    nomad.delete(PATH, name)
    namespace.verify_gone()


def test_default_is_taken_over_and_only_reset(terraform, nomad):
    namespace = terraform.resource("nomad_namespace")
    namespace.apply(
        CREATE, name="default", description="Ours", capabilities={"enabled_network_modes": []}
    )
    assert unmatched_keys(Namespace, nomad.get(PATH, "default")) == []
    namespace.apply(UPDATE, name="default", meta={"owner": "us"})
    namespace.apply(REPLACE, f"-replace={namespace.address}", name="default", description="Ours")
    terraform.destroy()
    assert nomad.get(PATH, "default")["Description"] == "Default shared namespace"


def test_a_limit_that_stays_warns_and_fails_the_apply(terraform, nomad, name):
    limits = {"Name": name, "Capabilities": {"EnabledTaskDrivers": ["exec"]}}
    nomad.put(PATH, name, body=limits)
    job = terraform.resource("nomad_job", jobspec=idle(name), namespace=name)
    refusal = 'driver "raw_exec" is not allowed'
    assert refusal in job.apply_fails(CREATE, refusal).warnings
    nomad.delete(PATH, name)


def test_a_limit_is_lifted_and_used_in_one_run(terraform, name):
    namespace = terraform.resource("nomad_namespace")
    namespace.apply(CREATE, name=name, capabilities={"enabled_task_drivers": ["exec"]})
    job = terraform.resource("nomad_job", jobspec=idle(name), namespace=name)
    job.configure()
    limits = {"enabled_task_drivers": ["raw_exec"], "disabled_network_modes": ["bridge"]}
    namespace.configure(name=name, capabilities=limits)
    terraform.apply({namespace.address: UPDATE, job.address: CREATE})

    namespace.configure(name=name)
    bridged = idle(name, group='network { mode = "bridge" }')
    job.configure(jobspec=bridged, depends_on=[namespace.address])
    terraform.apply({namespace.address: UPDATE, job.address: UPDATE})


def test_a_host_volume_keeps_its_namespace(terraform, nomad, name):
    """Nomad itself would delete the namespace, and leave the volume where no list shows it."""
    namespace = terraform.resource("nomad_namespace")
    namespace.apply(CREATE, name=name, timeouts={"delete": "1s"})
    volume = {"Name": "data", "Namespace": name, "PluginID": "mkdir"}
    made = nomad.put("/v1/volume/host/create", body={"Volume": volume}, namespace=name)["Volume"]
    terraform.try_apply("-destroy").failed("still in use", f"Host volumes: data ({made['ID']})")
    assert nomad.find(PATH, name)
    nomad.delete("/v1/volume/host/{}", made["ID"], namespace=name)
    terraform.destroy()
