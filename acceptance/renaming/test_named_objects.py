"""After a successful apply, every object that the configuration names exists, as configured."""

import pytest

from acceptance.reference.acl.objects import RULES
from acceptance.renaming.ordering import CREATE_FIRST
from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import env, idle
from acceptance.support.witness import PATHS

ROLE, VARIABLE = "nomad_acl_role", "nomad_variable"
TYPES = ("nomad_acl_policy", "nomad_namespace", "nomad_node_pool")


def arguments(type_name, name, description):
    rules = {"rules_hcl": RULES} if type_name == "nomad_acl_policy" else {}
    return {"name": name, "description": description, **rules}


def descriptions(nomad, name):
    return {t: (nomad.find(PATHS[t], name) or {}).get("Description") for t in TYPES}


def declare(terraform, label, name, description, **meta_arguments):
    for type_name in TYPES:
        own = arguments(type_name, name, description)
        terraform.declare("resource", type_name, label, **own, **meta_arguments)
    return [f"{type_name}.{label}" for type_name in TYPES]


def test_a_replacement_under_create_before_destroy(terraform, nomad, name):
    other = f"{name}-unknown"
    asked = declare(terraform, "asked", name, "old", lifecycle=CREATE_FIRST)
    declare(terraform, "unknown", other, "old", lifecycle=CREATE_FIRST)
    terraform.try_apply().succeeded()

    declare(terraform, "unknown", late(other), "new", lifecycle=CREATE_FIRST)
    run = terraform.try_apply(*(f"-replace={address}" for address in asked)).succeeded()
    assert descriptions(nomad, name) == dict.fromkeys(TYPES, "old")
    assert descriptions(nomad, other) == dict.fromkeys(TYPES, "new")
    assert {run.actions[address] for address in asked} == {REPLACE}
    terraform.assert_settled()


def test_a_delete_leaves_what_was_written_after_its_plan(terraform, nomad, name):
    declare(terraform, "it", name, "ours")
    terraform.try_apply().succeeded()
    terraform.plan("-destroy", "-out=saved")

    theirs = {"Name": name, "Description": "theirs"}
    nomad.put("/v1/acl/policy/{}", name, body={**theirs, "Rules": RULES})
    nomad.put("/v1/namespace", body=theirs)
    nomad.put("/v1/node/pools", body=theirs)
    run = terraform.run("apply", "-json", "saved")
    assert descriptions(nomad, name) == dict.fromkeys(TYPES, "theirs")
    assert run.failed("terraform state rm").errors.count("changed after the plan") == len(TYPES)


def test_a_variable_moves_to_a_path_that_is_taken(terraform, nomad, name):
    def items(path):
        return (nomad.find(PATHS[VARIABLE], path) or {}).get("Items")

    taken = f"{name}-taken"
    nomad.put(PATHS[VARIABLE], taken, body={"Items": {"owner": "them"}})
    variable = terraform.resource(VARIABLE, items={"owner": "us"})
    variable.configure(path=name)
    terraform.try_apply().succeeded()

    variable.configure(path=taken)
    run = terraform.try_apply()
    assert (items(name), items(taken)) == ({"owner": "us"}, {"owner": "them"})
    run.failed("exists already", "nomad var purge")

    nomad.delete(PATHS[VARIABLE], taken)
    variable.apply(UPDATE)
    assert (items(name), items(taken)) == (None, {"owner": "us"})


def test_a_variable_moves_where_the_plan_cannot_see(terraform, nomad, name):
    taken = f"{name}-taken"
    nomad.put(PATHS[VARIABLE], taken, body={"Items": {"owner": "them"}})
    variable = terraform.resource(VARIABLE, items={"owner": "us"})
    variable.configure(path=name)
    terraform.try_apply().succeeded()
    variable.apply_fails(UPDATE, "exists already", path=late(taken))
    assert nomad.get(PATHS[VARIABLE], name)["Items"] == {"owner": "us"}

    variable.apply(UPDATE, path=late(f"{name}-free"))
    assert nomad.find(PATHS[VARIABLE], name) is None


@pytest.mark.parametrize("type_name", [VARIABLE, ROLE])
def test_one_of_two_resources_turns_out_to_have_a_new_name(terraform, nomad, name, type_name):
    key, path, rest = {
        VARIABLE: ("path", PATHS[VARIABLE], {"items": {"a": "1"}}),
        ROLE: ("name", "/v1/acl/role/name/{}", {"policy": {"name": name}}),
    }[type_name]
    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": RULES})
    staying, leaving = (terraform.resource(type_name, label, **rest) for label in ("a", "b"))
    staying.apply(CREATE, **{key: name})
    leaving.configure(**{key: name})
    terraform.run("import", leaving.address, staying.state["id"]).succeeded()

    leaving.configure(**{key: late(f"{name}-new")})
    run = terraform.try_apply()
    assert nomad.find(path, name)
    run.failed("another resource manages it", "terraform state rm")
    terraform.run("state", "rm", leaving.address).succeeded()
    terraform.try_apply().succeeded()
    assert nomad.find(path, name)
    assert nomad.find(path, f"{name}-new")


def test_two_resources_for_one_object_make_the_same_edit(terraform, nomad, name):
    for value in ("old", "new"):
        for label in ("a", "b"):
            declare(terraform, label, name, value)
            terraform.declare("resource", VARIABLE, label, path=name, items={"a": value})
            terraform.declare("resource", "nomad_job", label, jobspec=idle(name, task=env(value)))
        terraform.try_apply("-parallelism=1").succeeded()
    assert descriptions(nomad, name) == dict.fromkeys(TYPES, "new")
    assert nomad.get(PATHS[VARIABLE], name)["Items"] == {"a": "new"}
    [group] = nomad.get("/v1/job/{}", name)["TaskGroups"]
    assert group["Tasks"][0]["Env"] == {"VALUE": "new"}
    terraform.assert_settled()
