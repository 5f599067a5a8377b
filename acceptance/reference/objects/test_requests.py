"""How many requests each command makes, for one object and for many."""

import json

import pytest

from acceptance.reference.acl.objects import RULES, new_jwt_method, new_role
from acceptance.reference.objects.test_taken_names import KEYS
from acceptance.support import UPDATE, Expression
from acceptance.support.witness import PATHS
from nomad_provider.framework.lists import OBJECTS_BEFORE_LISTING
from tools.fault_proxy import ALWAYS, Answer

MANY = OBJECTS_BEFORE_LISTING + 2
IN_ORDER = "-parallelism=1"
#: The path of an object, and that of the list.
TYPES = {
    "nomad_acl_binding_rule": ("acl/binding-rule", "acl/binding-rules"),
    "nomad_acl_policy": ("acl/policy", "acl/policies"),
    "nomad_acl_role": ("acl/role", "acl/roles"),
    "nomad_acl_token": ("acl/token", "acl/tokens"),
    "nomad_namespace": ("namespace", "namespaces"),
    "nomad_node_pool": ("node/pool", "node/pools"),
    "nomad_variable": ("var", "vars"),
}
#: Reads, lists and writes. The plan, and the plan during apply, look whether a name is taken.
#: Where an object has no name, a list tells the new object from its twins if the reply is lost.
CREATE_ONE = {
    "nomad_acl_binding_rule": (0, 1, 1),
    "nomad_acl_policy": (3, 0, 1),
    "nomad_acl_role": (3, 0, 1),
    "nomad_acl_token": (0, 1, 1),
    "nomad_namespace": (4, 0, 1),
    "nomad_node_pool": (4, 0, 1),
    "nomad_variable": (2, 0, 1),
}


@pytest.fixture
def declare(terraform, nomad, name):
    nomad.put(PATHS["nomad_acl_policy"], name, body={"Name": name, "Rules": RULES})
    role, method = (
        new_role(nomad, name, name),
        new_jwt_method(nomad, name, JWTValidationPubKeys=KEYS),
    )
    own = Expression(f'"{name}-${{count.index}}"')

    def declare(count, word, types=TYPES):
        by_type = {
            "nomad_acl_binding_rule": {
                "auth_method": method,
                "bind_type": "role",
                "bind_name": word,
            },
            "nomad_acl_policy": {
                "name": own,
                "rules_hcl": f'namespace "{word}" {{ policy = "read" }}\r\n',
                "job_acl": {"job_id": "web", "group": "app"},
            },
            "nomad_acl_role": {"name": own, "description": word, "policy": {"name": name}},
            "nomad_acl_token": {
                "name": word,
                "type": "client",
                "role": {"id": role},
                "expiration_ttl": "1h",
                "depends_on": ["nomad_acl_role.each"],  # so that their list is at hand
            },
            "nomad_namespace": {"name": own, "description": word},
            "nomad_node_pool": {"name": own, "description": word},
            "nomad_variable": {"path": own, "items": {"a": word}},
        }
        for type_name in types:
            terraform.declare("resource", type_name, "each", count=count, **by_type[type_name])

    return declare


def requests_of(proxy, command):
    """Run a command. Return it, and how often it has read, listed and written each type."""
    proxy.requests.clear()
    run = command().succeeded()
    counts = {
        type_name: (
            len(proxy.seen(f"GET /v1/{path}/(?!self).*")),
            len(proxy.seen(f"GET /v1/{listing}")),
            len(proxy.seen(f"(PUT|DELETE) /v1/({path}|{path}/.*|{listing})")),
        )
        for type_name, (path, listing) in TYPES.items()
    }
    return run, counts


def test_one_object(terraform, proxy, declare):
    def counts(*command):
        return requests_of(proxy, lambda: terraform.run(*command, "-json"))[1]

    for type_name, expected in CREATE_ONE.items():  # each alone, since an apply call ends the looks
        declare(1, "first", [type_name])
        assert counts("apply", "-auto-approve", f"-target={type_name}.each")[type_name] == expected
    assert counts("plan") == dict.fromkeys(TYPES, (1, 0, 0))
    assert len(proxy.requests) == len(TYPES)

    declare(1, "second")
    assert counts("apply", "-auto-approve") == dict.fromkeys(TYPES, (2, 0, 1))
    assert len(proxy.requests) == 3 * len(TYPES) + len(["GET /v1/regions"])

    # A refresh, the plan's look, and the delete's. A variable is read again for check-and-set.
    again = {"nomad_variable": (4, 0, 1)}
    assert counts("destroy", "-auto-approve") == dict.fromkeys(TYPES, (3, 0, 1)) | again


def test_one_list_vouches_for_many_objects(terraform, nomad, proxy, declare, name):
    declare(MANY, "first")
    terraform.try_apply().succeeded()
    before = terraform.stored()["resources"]

    _, counts = requests_of(proxy, lambda: terraform.try_apply(IN_ORDER, "-refresh-only"))
    assert terraform.stored()["resources"] == before
    assert counts == dict.fromkeys(TYPES, (OBJECTS_BEFORE_LISTING - 1, 1, 0))

    for resource in before:  # every object is edited, so that no list can hide one
        for instance in resource["instances"]:
            edit(nomad, resource["type"], instance["attributes"])
    every = {f"{t}.each[{index}]": UPDATE for t in TYPES for index in range(MANY)}
    assert terraform.plan(IN_ORDER).actions == every

    terraform.try_apply().succeeded()
    proxy.inject(Answer(403, "Permission denied"), "GET /v1/(vars|.*(s|ies))", times=ALWAYS)
    run, counts = requests_of(proxy, terraform.try_plan)
    assert (run.actions, counts) == ({}, dict.fromkeys(TYPES, (MANY, 1, 0)))


def edit(nomad, type_name, attributes):
    """Change what the type's list does not show, if there is any such thing."""
    path, id = PATHS[type_name], attributes.get("path") or attributes["id"]
    changes = {
        "nomad_acl_binding_rule": {"Selector": "ops in list.groups"},
        "nomad_acl_policy": {"Rules": RULES},
        "nomad_acl_token": {"Name": "theirs"},
        "nomad_variable": {"Items": {"a": "theirs"}},
    }.get(type_name, {"Description": "theirs"})
    nomad.put(path, id, body=nomad.get(path, id) | changes)


def test_variables_are_written_on_the_word_of_a_list(terraform, nomad, proxy, declare, name):
    def apply(*flags):
        return requests_of(proxy, lambda: terraform.try_apply(IN_ORDER, *flags))[1][variable]

    variable, few = "nomad_variable", OBJECTS_BEFORE_LISTING - 1
    declare(MANY, "first", [variable])
    terraform.plan("-out=saved")
    assert apply("saved") == (1, 0, MANY)
    declare(MANY, "second", [variable])
    terraform.plan("-out=saved")
    assert apply("saved") == (few, 1, MANY)

    # The list shows each variable as it was, and check-and-set has to refuse.
    old = Answer(200, json.dumps(nomad.get("/v1/vars")), {"X-Nomad-Index": "1"})
    terraform.plan("-destroy", "-out=destroy")
    declare(MANY, "third", [variable])
    terraform.plan("-out=update")
    for index in range(MANY):
        edit(nomad, variable, {"path": f"{name}-{index}"})
    proxy.inject(old, "GET /v1/vars", times=ALWAYS)
    state = terraform.state_file.read_bytes()
    for saved, words in (("update", "has changed since"), ("destroy", "was changed after")):
        terraform.state_file.write_bytes(state)
        assert terraform.try_apply(IN_ORDER, saved).failed().errors.count(words) == MANY
