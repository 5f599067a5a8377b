import json

import pytest

from acceptance.support import CREATE, DELETE, NO_CHANGE, REPLACE, UPDATE, late
from tools.fault_proxy import ALWAYS, Answer

PATH = "/v1/var/{}"
THEIRS = {"password": "someone-elses-secret"}


def items_at(nomad, path):
    return (nomad.find(PATH, path) or {}).get("Items")


@pytest.mark.core
@pytest.mark.covers("nomad_variable", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    path = f"{name}/~app"
    variable = terraform.resource("nomad_variable", path=path)
    variable.apply(CREATE, items={"a": "1", "text": "é\r\n${x}", "unset": None})
    assert items_at(nomad, path) == {"a": "1", "text": "é\r\n${x}"}
    assert variable.state["id"] == f"{path}@default"
    nomad.put(PATH, path, body={"Items": THEIRS})
    variable.apply(UPDATE, items={"a": "2"})
    assert items_at(nomad, path) == {"a": "2"}
    variable.configure(path=f"/{path}/", items={"a": "2"})
    assert variable.verify_import(f"{path}@default")["id"] == f"{path}@default"
    nomad.delete(PATH, path)
    variable.verify_gone()


@pytest.mark.both_clis
def test_write_only_items(terraform, nomad, name):
    variable = terraform.resource("nomad_variable", path=name)
    variable.apply(CREATE, items_wo='{"key": "first-secret"}', items_wo_version=1)
    assert variable.state["items"] == {}
    nomad.put(PATH, name, body={"Items": THEIRS})
    second = '\ufeff{"key": "second-secret"}\r\n'
    run = variable.plan(NO_CHANGE, items_wo=second, items_wo_version=1)
    assert "written outside Terraform" in run.warnings
    variable.plan_fails("lacks these keys: password.", items_wo=second, items_wo_version=2)
    variable.apply(UPDATE, items_wo=json.dumps({"key": "-secret", **THEIRS}), items_wo_version=2)
    variable.apply(UPDATE, items_wo=second, items_wo_version=3)  # now the key is ours to drop
    assert items_at(nomad, name) == {"key": "second-secret"}
    assert "-secret" not in terraform.state_file.read_text()


def test_leaving_write_only_items_drops_no_key_unseen(terraform, nomad, name):
    variable = terraform.resource("nomad_variable", path=name)
    variable.apply(CREATE, items_wo='{"a": "1", "b": "2"}', items_wo_version=1)
    nomad.put(PATH, name, body={"Items": {"a": "1", "b": "2", **THEIRS}})
    variable.plan_fails("lacks these keys: password.", items={"a": "1"})
    variable.apply(UPDATE, items={"a": "1", **THEIRS})
    assert items_at(nomad, name) == {"a": "1", **THEIRS}


def test_an_edit_after_the_plan_survives(terraform, nomad, name):
    plain, hidden, doomed = (
        terraform.resource("nomad_variable", label, path=f"{name}/{label}")
        for label in ("plain", "hidden", "doomed")
    )
    plain.configure(items={"a": "1"})
    hidden.configure(items_wo='{"a": "1"}', items_wo_version=1)
    doomed.configure(items={"a": "1"})
    terraform.try_apply().succeeded()
    plain.configure(items={"a": "2"})
    hidden.configure(items_wo='{"a": "2"}', items_wo_version=2)
    doomed.remove()
    terraform.plan("-out=saved")
    for variable in (plain, hidden, doomed):
        nomad.put(PATH, f"{name}/{variable.name}", body={"Items": THEIRS})
    run = terraform.try_apply("saved").failed("has changed since the plan")
    for variable in (plain, hidden, doomed):
        assert f"{name}/{variable.name}" in run.errors
        assert items_at(nomad, f"{name}/{variable.name}") == THEIRS
    assert THEIRS["password"] not in run.output
    hidden.configure(items_wo='{"password": "2"}', items_wo_version=2)
    terraform.apply({plain.address: UPDATE, hidden.address: UPDATE, doomed.address: DELETE})


def test_a_conflict_does_not_quote_the_items(terraform, proxy, name):
    proxy.put(PATH, name, body={"Items": THEIRS})
    # Each read misses it, so the create sees only the 409, whose body has the items.
    missing = Answer(404, "variable not found", {"X-Nomad-Index": "1"})
    proxy.inject(missing, f"GET /v1/var/{name}", times=ALWAYS)
    variable = terraform.resource("nomad_variable", path=name, items={"a": "1"})
    run = variable.apply_fails(CREATE, "check-and-set")
    assert THEIRS["password"] not in run.output
    assert items_at(proxy, name) == THEIRS


def test_a_create_loses_no_item(terraform, nomad, name):
    nomad.put(PATH, name, body={"Items": THEIRS})
    variable = terraform.resource("nomad_variable", path=name)
    run = variable.apply_fails(CREATE, f'Import it with the ID "{name}@default"', items={"a": "1"})
    assert "exists already" in run.warnings
    assert items_at(nomad, name) == THEIRS
    variable.apply(CREATE, items={"a": "1", **THEIRS})

    keep_running = {"items": {"a": "1", **THEIRS}, "lifecycle": {"create_before_destroy": True}}
    variable.apply(REPLACE, f"-replace={variable.address}", **keep_running)
    assert items_at(nomad, name) == {"a": "1", **THEIRS}


@pytest.mark.example("resources/nomad_variable")
@pytest.mark.example("ephemeral-resources/nomad_variable")
def test_examples(example, nomad):
    nomad.put(PATH, "shared/registry", body={"Items": THEIRS})
    terraform = example(database_password="database-secret")
    assert items_at(nomad, "nomad/jobs/builder") == THEIRS
    assert items_at(nomad, "nomad/jobs/shop/database") == {"password": "database-secret"}
    assert "-secret" not in json.dumps(terraform.stored())
    nomad.delete(PATH, "shared/registry")


def test_a_lock_is_read_and_never_written_past(terraform, nomad, name):
    lock = nomad.put(PATH, name, body={"Lock": {"TTL": "10m"}}, **{"lock-acquire": ""})
    variable = terraform.resource("nomad_variable", path=name, items={"a": "1"})
    variable.apply_fails(CREATE, "The variable is locked", "released the lock")
    terraform.run("import", variable.address, name).succeeded()
    assert variable.state["items"] == {}
    variable.apply_fails(UPDATE, "The variable is locked")
    terraform.try_apply("-destroy").failed("The variable is locked")
    nomad.put(PATH, name, body={"Lock": lock["Lock"]}, **{"lock-release": ""})
    variable.apply(UPDATE)


def test_a_plan_of_write_only_items_needs_no_read(terraform, nomad, name):
    variable = terraform.resource("nomad_variable", path=name)
    variable.apply(CREATE, items_wo='{"a": "1"}', items_wo_version=1)
    rules = 'namespace "default" { variables { path "*" { capabilities = ["list"] } } }'
    lister = nomad.new_token(rules)

    def plan(*flags):
        terraform.environment["NOMAD_TOKEN"] = lister
        run = terraform.try_plan("-out=saved", *flags)
        terraform.use(nomad)
        return run

    run = plan().succeeded()
    assert (run.actions, run.warnings) == ({}, "")
    assert plan("-destroy").succeeded().actions == {variable.address: DELETE}

    nomad.put(PATH, name, body={"Items": {"a": "theirs"}})
    variable.configure(items_wo='{"a": "2"}', items_wo_version=2)
    assert "written outside Terraform" in plan().succeeded().warnings
    terraform.try_apply("saved").succeeded()
    assert items_at(nomad, name) == {"a": "2"}

    nomad.delete(PATH, name)
    plan().failed("the capability read", "cannot show that the variable is gone")


def test_a_move_to_a_missing_namespace_keeps_the_variable(terraform, nomad, name):
    variable = terraform.resource("nomad_variable", path=name, items={"a": "1"})
    variable.apply(CREATE)
    variable.plan_fails("namespace does not exist", "create that first", namespace=name)
    nomad.put("/v1/namespace", body={"Name": name})
    variable.apply(REPLACE)


def test_unknown_items_do_not_hide_that_the_new_place_is_taken(terraform, nomad, namespace, name):
    path, theirs = "/v1/var/{}", {"Items": {"owner": "them"}}
    nomad.put(path, name, namespace=namespace, body=theirs)
    variable = terraform.resource("nomad_variable", path=name)
    variable.apply(CREATE, items={"owner": "us"})
    variable.configure(namespace=namespace, items={"owner": late("us")})
    run = terraform.try_apply()
    assert nomad.find(path, name)
    run.failed("exists already", "nomad var purge")
    nomad.delete(path, name, namespace=namespace)
    terraform.try_apply().succeeded()
    terraform.assert_settled()
