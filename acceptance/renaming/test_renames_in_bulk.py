"""A rename sends no delete, however many objects there are and in whatever order they go."""

import json
import shutil

import pytest

from acceptance.reference.acl.objects import RULES, TOKEN
from acceptance.renaming.ordering import delete_first, delete_last
from acceptance.support import Expression
from acceptance.support.jobspecs import idle
from acceptance.support.witness import PATHS
from tools.fault_proxy import ALWAYS, Answer

JOB, POLICY, ROLE, VARIABLE = "nomad_job", "nomad_acl_policy", "nomad_acl_role", "nomad_variable"
ROLE_BY_NAME = "/v1/acl/role/name/{}"


@pytest.fixture
def proxy(proxy, terraform):
    terraform.use(proxy)
    return proxy


def declare(terraform, name, key, types, count, label="each", **meta_arguments):
    """Give each object a `for_each` key that starts with `key`, and contents that show it."""
    each = {f"{key}{i}": f"{name}-{i}" for i in range(count)}
    own = Expression("each.value")
    arguments = {
        JOB: {"jobspec": Expression(f'replace({json.dumps(idle("NAME"))}, "NAME", each.value)')},
        POLICY: {"name": own, "description": key, "rules_hcl": RULES},
        ROLE: {"name": own, "description": key, "policy": {"name": name}},
        VARIABLE: {"path": own, "items": {key: "value"}},
        "nomad_namespace": {"name": own},
    }
    for type_name in types:
        terraform.declare(
            "resource", type_name, label, for_each=each, **arguments[type_name], **meta_arguments
        )


def first_indexes(nomad, name, types, count):
    paths = {**PATHS, ROLE: ROLE_BY_NAME}
    return [nomad.get(paths[t], f"{name}-{i}")["CreateIndex"] for t in types for i in range(count)]


def apply_alone(terraform, *flags):
    """Apply a saved plan as a CI job does that is given only the plan file."""
    terraform.plan("-out=saved")
    shutil.rmtree(terraform.folder / ".terraform" / "nomad")
    return terraform.run("apply", "-json", *flags, "saved")


@pytest.mark.both_clis
@pytest.mark.parametrize(
    ("count", "how"),
    [
        (3, "one at a time"),
        *(
            pytest.param(12, how, marks=pytest.mark.slow)
            for how in ("saved", "delete first", "another block")
        ),
        pytest.param(30, "at once", marks=pytest.mark.slow),
    ],
)
def test_new_keys(terraform, proxy, nomad, name, count, how):
    types = (JOB, POLICY, ROLE, VARIABLE, "nomad_namespace")
    nomad.put(PATHS[POLICY], name, body={"Name": name, "Rules": RULES})
    other_address = proxy.address.replace("127.0.0.1", "localhost")
    terraform.declare("provider", "nomad", alias="other", address=other_address)

    def order():
        is_ordered = how in ("delete first", "another block")
        return {"depends_on": delete_first(terraform)} if is_ordered else {}

    declare(terraform, name, "old", types, count, **order())
    terraform.try_apply().succeeded()
    before = first_indexes(nomad, name, types, count)

    block = {"provider": "nomad.other"} if how == "another block" else {}
    if block:  # an old instance keeps its provider block only if its whole resource goes
        for type_name in types:
            terraform.remove("resource", type_name, "each")
        block["label"] = "other"
    declare(terraform, name, "new", types, count, **order(), **block)
    if how == "saved":
        terraform.plan("-out=saved")
        terraform.run("apply", "-json", "saved").succeeded()
    else:
        terraform.try_apply(*["-parallelism=1"] * (how == "one at a time")).succeeded()
    assert proxy.seen("DELETE .*") == []
    assert first_indexes(nomad, name, types, count) == before
    assert nomad.get(PATHS[VARIABLE], f"{name}-0")["Items"] == {"new": "value"}
    terraform.assert_settled()
    terraform.declare("provider", "nomad", alias="other")  # the proxy ends before the teardown


def test_two_resources_for_one_object_become_one(terraform, proxy, nomad, name):
    types = (JOB, POLICY, VARIABLE, "nomad_namespace")
    for label in ("each", "twin"):
        declare(terraform, name, "old", types, 1, label, depends_on=delete_first(terraform))
        terraform.try_apply().succeeded()
    before = first_indexes(nomad, name, types, 1)

    for type_name in types:
        terraform.remove("resource", type_name, "twin")
    declare(terraform, name, "new", types, 1, depends_on=delete_first(terraform))
    terraform.try_apply("-parallelism=1").succeeded()
    assert proxy.seen("DELETE .*") == []
    assert first_indexes(nomad, name, types, 1) == before
    terraform.assert_settled()


def test_a_role_that_tokens_have_is_not_renamed(terraform, nomad, name):
    nomad.put(PATHS[POLICY], name, body={"Name": name, "Rules": RULES})
    declare(terraform, name, "old", [ROLE], 1)
    terraform.try_apply().succeeded()
    role = nomad.get(ROLE_BY_NAME, f"{name}-0")["ID"]
    token = nomad.put("/v1/acl/token", body={"Type": "client", "Roles": [{"ID": role}]})

    declare(terraform, name, "new", [ROLE], 1)
    terraform.try_apply().failed("would lose its rights", "`moved`")
    terraform.write(f'moved {{\n from = {ROLE}.each["old0"]\n to = {ROLE}.each["new0"]\n}}')
    terraform.try_apply().succeeded()
    assert [link["ID"] for link in nomad.get(TOKEN, token["AccessorID"])["Roles"]] == [role]


@pytest.mark.slow
def test_the_objects_stay_if_their_creates_are_refused(terraform, proxy, nomad, name):
    types = (POLICY, VARIABLE)
    declare(terraform, name, "old", types, 15)
    terraform.try_apply().succeeded()
    before = first_indexes(nomad, name, types, 15)

    declare(terraform, name, "new", types, 15)
    proxy.inject(Answer(403, "Permission denied"), "PUT /v1/(acl/policy|var)/.*", times=ALWAYS)
    terraform.try_apply().failed()
    assert first_indexes(nomad, name, types, 15) == before
    proxy.heal()
    terraform.try_apply().succeeded()
    assert first_indexes(nomad, name, types, 15) == before
    terraform.assert_settled()


@pytest.mark.slow
@pytest.mark.parametrize("alone", [False, True])
def test_the_first_of_many_counted_variables_is_dropped(terraform, nomad, name, alone):
    def declare_from(first):
        path = Expression(f'"{name}-${{count.index + {first}}}"')
        items = {"position": Expression("count.index")}
        terraform.declare("resource", VARIABLE, "each", count=60 - first, path=path, items=items)

    declare_from(0)
    terraform.try_apply().succeeded()
    declare_from(1)
    (apply_alone(terraform) if alone else terraform.try_apply()).succeeded()
    found = [nomad.find(PATHS[VARIABLE], f"{name}-{i}") for i in range(60)]
    assert [each and each["Items"]["position"] for each in found] == [None, *map(str, range(59))]


@pytest.mark.slow
def test_counted_roles_each_take_the_next_name(terraform, nomad, name):
    def declare_from(first, count):
        own = Expression(f'"{name}-${{count.index + {first}}}"')
        terraform.declare("resource", ROLE, "each", count=count, name=own, policy={"name": name})
        terraform.try_apply("-parallelism=1").succeeded()
        found = {role["Name"] for role in nomad.get("/v1/acl/roles")}
        assert {n for n in found if n.startswith((name, "renaming"))} == {
            f"{name}-{i}" for i in range(first, first + count)
        }

    nomad.put(PATHS[POLICY], name, body={"Name": name, "Rules": RULES})
    for first, count in ((0, 12), (1, 11), (0, 12)):
        declare_from(first, count)


@pytest.mark.slow
@pytest.mark.both_clis
@pytest.mark.parametrize("order", ["delete first", "delete last"])
def test_a_plan_file_that_travels_alone(terraform, nomad, name, order):
    def declare_as(label):
        first = {"depends_on": delete_first(terraform)} if order == "delete first" else {}
        terraform.declare("resource", POLICY, label, name=name, rules_hcl=RULES, **first)
        terraform.declare("resource", JOB, label, jobspec=idle(name), **first)
        if order == "delete last":
            delete_last(terraform, [f"{POLICY}.{label}", f"{JOB}.{label}"])

    declare_as("old")
    terraform.declare("resource", "nomad_namespace", "leaving", name=name)
    terraform.try_apply().succeeded()
    for address in (f"{POLICY}.old", f"{JOB}.old", "nomad_namespace.leaving"):
        terraform.remove("resource", *address.split("."))
    declare_as("new")
    apply_alone(terraform).succeeded()
    assert nomad.find(PATHS[POLICY], name)
    assert not nomad.get(PATHS[JOB], name)["Stop"]
    assert nomad.find(PATHS["nomad_namespace"], name) is None
    terraform.assert_settled()
