"""Each way out that a refused rename names leads to a clean plan, with every object untouched."""

import json
import shutil

import pytest

from acceptance.reference.acl.objects import RULES, TOKEN
from acceptance.renaming.ordering import move
from acceptance.support import Expression
from acceptance.support.jobspecs import idle
from acceptance.support.witness import PATHS

JOB, POLICY, ROLE, VARIABLE = "nomad_job", "nomad_acl_policy", "nomad_acl_role", "nomad_variable"
TYPES = (JOB, POLICY, ROLE, VARIABLE, "nomad_namespace")
ROLE_BY_NAME = "/v1/acl/role/name/{}"
RENAMED = "would be destroyed and created again"


@pytest.fixture
def proxy(proxy, terraform, nomad, name):
    nomad.put(PATHS[POLICY], name, body={"Name": name, "Rules": RULES})
    terraform.use(proxy)
    return proxy


def declare(terraform, policy, own_name, types=TYPES, label="each", **meta_arguments):
    """`own_name` is an expression."""
    own = Expression(own_name)
    arguments = {
        JOB: {"jobspec": Expression(f'replace({json.dumps(idle("NAME"))}, "NAME", {own_name})')},
        POLICY: {"name": own, "rules_hcl": RULES},
        ROLE: {"name": own, "policy": {"name": policy}},
        VARIABLE: {"path": own, "items": {"key": "value"}},
        "nomad_namespace": {"name": own},
    }
    for type_name in types:
        terraform.declare("resource", type_name, label, **arguments[type_name], **meta_arguments)


def writes(proxy):
    sent = proxy.seen("(PUT|POST|DELETE) .*")
    return [r for r in sent if not r.path.split("?")[0].endswith(("/parse", "/plan", "/job"))]


def assert_refused(terraform, proxy, *flags, types=TYPES):
    proxy.requests.clear()
    run = terraform.try_apply(*flags).failed("moved {", "for_each")
    for type_name in types:
        noun = type_name.removeprefix("nomad_").replace("acl_", "ACL ")
        assert f"The {noun} {RENAMED}" in run.errors
    assert writes(proxy) == []


def apply_in_a_fresh_checkout(terraform):
    """As a CI job does that is given only the plan file."""
    terraform.plan("-out=saved")
    checkout = terraform.sibling()
    shutil.copy(terraform.state_file, checkout.state_file)
    run = checkout.run("apply", "-json", "saved")
    shutil.copy(checkout.state_file, terraform.state_file)
    for workspace in (terraform, checkout):
        assert {path.name for path in (workspace.folder / ".terraform").iterdir()} == {"providers"}
    return run


@pytest.mark.both_clis
@pytest.mark.parametrize("count", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_new_keys_need_moved_blocks(terraform, proxy, name, count):
    def declare_with(key):
        each = {f"{key}{i}": f"{name}-{i}" for i in range(count)}
        declare(terraform, name, "each.value", for_each=each)

    declare_with("old")
    terraform.try_apply().succeeded()
    declare_with("new")
    for flags in ((), ("-parallelism=1", "-refresh=false")):
        assert_refused(terraform, proxy, *flags)

    pairs = [(t, i) for t in TYPES for i in range(count)]
    move(terraform, {f'{t}.each["old{i}"]': f'{t}.each["new{i}"]' for t, i in pairs})
    apply_in_a_fresh_checkout(terraform).succeeded()
    assert writes(proxy) == []
    terraform.assert_settled()


def test_a_shifted_count_becomes_for_each(terraform, proxy, name):
    def declare_counted(*letters):
        own = f'"{name}-${{{json.dumps(letters)}[count.index]}}"'
        declare(terraform, name, own, count=len(letters))

    declare_counted(*"ab")
    terraform.try_apply().succeeded()
    for letters in ("b", "cab"):
        declare_counted(*letters)
        assert_refused(terraform, proxy)

    declare(terraform, name, f'"{name}-${{each.key}}"', for_each={"b": "", "c": ""})
    move(terraform, {f"{t}.each[1]": f'{t}.each["b"]' for t in TYPES})
    terraform.try_apply().succeeded()
    assert not [r for r in writes(proxy) if f"{name}-b" in r.path]
    assert [bool(proxy.find(PATHS[VARIABLE], f"{name}-{x}")) for x in "abc"] == [False, True, True]
    terraform.assert_settled()


@pytest.mark.parametrize("way_out", ["start afresh", "destroy everything"])
def test_the_old_object_may_go_first(terraform, proxy, name, way_out):
    declare(terraform, name, json.dumps(f"{name}-it"), [VARIABLE], "old")
    terraform.try_apply().succeeded()
    terraform.remove("resource", VARIABLE, "old")
    declare(terraform, name, json.dumps(f"{name}-it"), [VARIABLE], "new")
    terraform.try_plan("-destroy").failed(RENAMED, "-target", "terraform destroy -refresh=false")

    if way_out == "start afresh":
        terraform.try_apply(f"-target={VARIABLE}.old").succeeded()
    else:
        terraform.destroy("-refresh=false")
    assert proxy.find(PATHS[VARIABLE], f"{name}-it") is None
    terraform.try_apply().succeeded()
    terraform.assert_settled()


@pytest.mark.both_clis
def test_an_import_beside_a_rename_is_no_way_round(terraform, proxy, name):
    declare(terraform, name, json.dumps(name), [ROLE], "old")
    terraform.try_apply().succeeded()
    role = proxy.get(ROLE_BY_NAME, name)["ID"]
    token = proxy.put("/v1/acl/token", body={"Type": "client", "Roles": [{"ID": role}]})

    terraform.remove("resource", ROLE, "old")
    declare(terraform, name, json.dumps(name), [ROLE], "new")
    terraform.write(f'import {{\n to = {ROLE}.new\n id = "{role}"\n}}')
    terraform.try_apply("-refresh=false").failed("another resource manages it", "state rm")
    terraform.run("state", "rm", f"{ROLE}.old").succeeded()
    terraform.try_apply().succeeded()
    terraform.assert_settled()
    assert [link["ID"] for link in proxy.get(TOKEN, token["AccessorID"])["Roles"]] == [role]


def test_a_plan_file_overwrites_nobody_elses_variable(terraform, nomad, name):
    nomad.put(PATHS[VARIABLE], f"{name}-taken", body={"Items": {"password": "theirs"}})
    variable = terraform.resource(VARIABLE, items={"password": "ours"})
    variable.configure(path=name)
    terraform.try_apply().succeeded()
    variable.configure(path=f"{name}-free")
    terraform.plan("-out=saved")
    nomad.put(PATHS[VARIABLE], f"{name}-free", body={"Items": {"password": "theirs"}})
    variable.configure(path=f"{name}-taken")
    terraform.try_plan()  # as for another branch
    terraform.run("apply", "-json", "saved").failed("exists already")
    found = [nomad.get(PATHS[VARIABLE], name + end)["Items"] for end in ("", "-free", "-taken")]
    assert [items["password"] for items in found] == ["ours", "theirs", "theirs"]


def test_a_module_with_shared_objects_is_used_twice(terraform, proxy, name):
    own = json.dumps(f"{name}-shared")
    for label in ("a", "b"):
        declare(terraform, name, own, label=label)
    terraform.try_apply().succeeded()
    declare(terraform, name, own, [t for t in TYPES if t != ROLE], label="later")
    terraform.try_apply().succeeded()
    terraform.assert_settled()

    proxy.requests.clear()
    terraform.declare("resource", VARIABLE, "b", path=f"{name}-shared", items={"key": "other"})
    terraform.try_apply().failed("one variable differently", "differ in items")
    assert writes(proxy) == []
    terraform.run("state", "rm", f"{VARIABLE}.b").succeeded()
    terraform.declare("resource", VARIABLE, "b", path=f"{name}-own", items={"key": "other"})
    terraform.try_apply().succeeded()
    terraform.assert_settled()
    assert proxy.get(PATHS[VARIABLE], f"{name}-shared")["Items"] == {"key": "value"}
