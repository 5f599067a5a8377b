"""The identity that Terraform stores beside each resource."""

import json

import pytest

from acceptance.reference.acl.objects import RULES
from acceptance.support import CREATE, UPDATE
from acceptance.support.configuration import late
from acceptance.support.jobspecs import idle
from acceptance.support.workspace import Workspace
from tools.programs import program

CAPABILITY = {"access_mode": "single-node-writer", "attachment_mode": "file-system"}


@pytest.fixture
def cli_name():
    return "terraform"


@pytest.fixture(autouse=True)
def needs_identities(terraform):
    version = json.loads(terraform.run("version", "-json").output)["terraform_version"]
    if tuple(map(int, version.split(".")[:2])) < (1, 12):
        pytest.skip("identities came with Terraform 1.12")


def identities(terraform):
    return {
        f"{resource['type']}.{resource['name']}": resource["instances"][0].get("identity")
        for resource in terraform.stored()["resources"]
        if resource["type"].startswith("nomad_")
    }


def test_import_by_identity(terraform, nomad, name):
    def declare(type_name, identity, **arguments):
        terraform.declare("resource", type_name, "this", **arguments)
        block = f"import {{\nto = {type_name}.this\nidentity = {json.dumps(identity)}\n}}\n"
        terraform.write(block, f"{type_name}.tf")

    nomad.put("/v1/namespace", body={"Name": name})
    nomad.put(f"/v1/var/{name}/a", namespace=name, body={"Items": {"a": "b"}})
    nomad.run_job(idle(f"{name}@home"))
    declare("nomad_namespace", {"name": name}, name=name)
    declare("nomad_job", {"id": f"{name}@home"}, jobspec=idle(f"{name}@home"))
    place = {"path": f"{name}/a", "namespace": name}
    variable = {**place, "depends_on": ["nomad_namespace.this"]}
    declare("nomad_variable", {**place, "namespace": f"x@{name}"}, **variable)
    terraform.try_plan().failed("Invalid identity: Its namespace must be")

    declare("nomad_variable", place, **variable)
    assert "Fill in items" in terraform.apply({}).warnings
    assert identities(terraform) == {
        "nomad_job.this": {"id": f"{name}@home", "namespace": "default"},
        "nomad_namespace.this": {"name": name},
        "nomad_variable.this": place,
    }
    # Without its items, a variable can be kept but not written.
    terraform.try_plan("-replace=nomad_variable.this").failed("Missing items")
    declare("nomad_variable", place, **variable | {"path": f"{name}/b"})
    terraform.try_plan().failed("Missing items")
    assert nomad.get(f"/v1/var/{name}/a", namespace=name)["Items"] == {"a": "b"}


def test_it_follows_updates_and_older_state_gains_it(terraform, nomad, name):
    def declare(label, jobspec):
        def resource(type_name, name_in_module="this", **arguments):
            terraform.declare("resource", type_name, name_in_module, **arguments)

        for key, text in {"late": jobspec(idle(f"{label}-late")), "kept": idle(label)}.items():
            resource("nomad_job", key, jobspec=text, deregister_on_id_change=False)
        resource("nomad_acl_role", name=label, policy={"name": name})
        resource("nomad_dynamic_host_volume", name=label, plugin_id="mkdir", capability=CAPABILITY)

    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": RULES})
    declare(name, str)
    assert set(terraform.try_apply().succeeded().actions.values()) == {CREATE}
    first = identities(terraform)
    assert first["nomad_acl_role.this"] == {"id": terraform.state("nomad_acl_role.this")["id"]}

    declare(f"{name}-2", late)
    terraform.apply(dict.fromkeys(first, UPDATE))
    for left_running in (name, f"{name}-late"):
        nomad.delete("/v1/job/{}", left_running)
    second = identities(terraform)
    assert second == first | {
        "nomad_job.kept": {"id": f"{name}-2", "namespace": "default"},
        "nomad_job.late": {"id": f"{name}-2-late", "namespace": "default"},
    }

    state = terraform.stored()
    for resource in state["resources"]:
        resource["instances"][0].pop("identity", None)
    terraform.state_file.write_text(json.dumps(state))
    assert terraform.try_apply().succeeded().actions == {}
    assert identities(terraform) == second


@pytest.mark.parametrize("other", [("terraform", "1.5.7"), ("tofu",)], ids=" ".join)
def test_state_goes_to_a_cli_without_identities_and_back(
    terraform, nomad, name, cli_configuration, tmp_path, other
):
    terraform.declare("resource", "nomad_namespace", "this", name=name)
    terraform.try_apply().succeeded()
    older = Workspace(tmp_path / "other", program(*other), nomad, cli_configuration)
    older.folder.mkdir()
    older.write((terraform.folder / "required.tf").read_text(), "required.tf")
    older.state_file.write_text(
        terraform.state_file.read_text().replace(terraform.host, older.host)
    )
    for workspace in (terraform, older):
        workspace.declare("resource", "nomad_namespace", "this", name=name, description="edited")
    older.run("init").succeeded()
    assert older.try_apply().succeeded().actions == {"nomad_namespace.this": UPDATE}

    terraform.state_file.write_text(
        older.state_file.read_text().replace(older.host, terraform.host)
    )
    assert terraform.try_apply().succeeded().actions == {}
    assert identities(terraform) == {"nomad_namespace.this": {"name": name}}
