"""A create never costs somebody else's object, and a rename never costs the old one."""

from acceptance.reference.acl.objects import JWT_METHOD, RULE, RULES, SigningKey, new_jwt_method
from acceptance.support import CREATE, REPLACE, UPDATE, Expression, late
from acceptance.support.witness import PATHS
from tools.fault_proxy import Answer

POLICY, METHOD, NAMESPACE = "nomad_acl_policy", "nomad_acl_auth_method", "nomad_namespace"
POOL, QUOTA, SENTINEL = "nomad_node_pool", "nomad_quota_specification", "nomad_sentinel_policy"
KEYS = [SigningKey().public_pem]
SENTINEL_ARGUMENTS = {
    "scope": "submit-job",
    "enforcement_level": "advisory",
    "policy": "main = true",
}


def arguments_by_type(owner):
    """Two owners differ in one argument of each type."""
    limits = {"region": "global", "region_limit": {"cpu": 100}}
    method = {**JWT_METHOD, "config": {"jwt_validation_pub_keys": KEYS, "bound_issuer": [owner]}}
    return {
        POLICY: {"rules_hcl": f'namespace "{owner}" {{ policy = "read" }}'},
        METHOD: method,
        NAMESPACE: {"meta": {"owner": owner}},
        POOL: {"description": owner},
        QUOTA: {"description": owner, "limits": limits},
        SENTINEL: {"description": owner, **SENTINEL_ARGUMENTS},
    }


def declare(workspace, name, owner, label="it", **more):
    for type_name, arguments in arguments_by_type(owner).items():
        workspace.declare("resource", type_name, label, name=name, **arguments, **more)
    return [f"{type_name}.{label}" for type_name in arguments_by_type(owner)]


def test_a_create_takes_over_only_if_nothing_is_lost(terraform, enterprise, name):
    addresses = declare(terraform, name, "them")
    declare(terraform, name, "them", "twin")
    terraform.try_apply().succeeded()

    ours = terraform.sibling()
    for type_name in arguments_by_type("us"):
        ours.remove("resource", type_name, "twin")
    declare(ours, name, "us")
    enterprise.requests.clear()
    run = ours.try_apply().failed("its rules_hcl", "its meta", "its config", f'the ID "{name}"')
    assert run.errors.count("exists already") == len(addresses)
    assert all(f'"{name}" is in Nomad already' in text for text in (run.warnings, run.errors))
    assert enterprise.seen("(PUT|DELETE) .*") == []

    ours.write("".join(f'import {{\n to = {to}\n id = "{name}"\n}}\n' for to in addresses))
    ours.apply(dict.fromkeys(addresses, UPDATE))
    assert "us" in enterprise.get(PATHS[POLICY], name)["Rules"]


def test_a_tainted_object_under_create_before_destroy_has_a_way_out(terraform, nomad, name):
    resources = [terraform.resource(type_name) for type_name in (POLICY, "nomad_variable")]

    def configure(owner):
        first = {"lifecycle": {"create_before_destroy": True}}
        resources[0].configure(name=name, **arguments_by_type(owner)[POLICY], **first)
        resources[1].configure(path=name, items={"owner": owner}, **first)

    configure("old")
    terraform.try_apply().succeeded()
    for resource in resources:
        terraform.run("taint", resource.address).succeeded()
    configure("new")
    assert terraform.try_apply().failed().errors.count("terraform untaint") == len(resources)
    for resource in resources:
        terraform.run("untaint", resource.address).succeeded()
    terraform.apply({resource.address: UPDATE for resource in resources})
    assert "new" in nomad.get(PATHS[POLICY], name)["Rules"]
    assert nomad.get("/v1/var/{}", name)["Items"] == {"owner": "new"}


def test_a_takeover_keeps_what_is_left_to_nomad(terraform, nomad, name):
    pool = {"Name": name, "NodeIdentityTTL": "1h", "Meta": {"a": "1"}}
    nomad.put("/v1/node/pools", body=pool)
    terraform.resource(POOL).apply(CREATE, name=name, description="Ours", meta={"a": "1", "b": "2"})
    assert nomad.get(PATHS[POOL], name)["NodeIdentityTTL"] == 3600 * 10**9


def test_a_namespace_is_not_destroyed_for_a_name_that_is_taken(terraform, nomad, name):
    nomad.put("/v1/namespace", body={"Name": f"{name}-taken", "Description": "Theirs"})
    namespace = terraform.resource(NAMESPACE)
    namespace.apply(CREATE, name=name)
    namespace.plan_fails("exists already", "its description", name=f"{name}-taken")
    namespace.apply(REPLACE, name=f"{name}-taken", description="Theirs")


def test_a_rename_that_fails_keeps_the_old_object(terraform, nomad, proxy, name):
    policy, method = terraform.resource(POLICY), terraform.resource(METHOD, **JWT_METHOD)
    rule = terraform.resource("nomad_acl_binding_rule")
    other_method = new_jwt_method(nomad, f"{name}-other", JWTValidationPubKeys=KEYS)
    valid = {"jwt_validation_pub_keys": KEYS}
    policy.configure(name=name, rules_hcl=RULES)
    method.configure(name=name, default=True, config=valid)
    rule.configure(auth_method=other_method, bind_type="role", bind_name="ops")
    terraform.try_apply().succeeded()
    old = [(PATHS[POLICY], name), (PATHS[METHOD], name), (RULE, rule.state["id"])]

    new = f"{name}-new"
    policy.configure(name=new, rules_hcl='node { policy = "nonsense" }')
    method.configure(name=new, default=True, config=valid)
    proxy.inject(Answer(400, "invalid"), "PUT /v1/acl/auth-method/.*")
    rule.configure(auth_method=other_method, bind_type="management", selector="not a ( selector")
    assert terraform.try_apply().failed().errors.count("Nomad refused the request") == 3
    assert all(nomad.find(*where) for where in old)

    policy.configure(name=new, rules_hcl=RULES)
    rule.configure(auth_method=other_method, bind_type="management")
    terraform.apply({each.address: UPDATE for each in (policy, method, rule)})
    assert not any(nomad.find(*where) for where in old)
    assert nomad.get(PATHS[METHOD], new)["Default"]
    assert (policy.state["id"], method.state["id"]) == (new, new)


def test_a_name_that_is_unknown_and_turns_out_the_same(terraform, enterprise, name):
    rule = terraform.resource("nomad_acl_binding_rule", bind_type="management")
    token = terraform.resource("nomad_acl_token", type="management")

    def apply(value, lifetime):
        token.configure(expiration_ttl=lifetime)
        declare(terraform, value, "us")
        rule.configure(auth_method=Expression(f"{METHOD}.it.name"))
        return terraform.try_apply().succeeded()

    apply(name, "1h")
    old_token = token.state["id"]
    enterprise.requests.clear()
    assert set(apply(late(name), late("1h")).actions.values()) == {UPDATE}
    assert enterprise.seen("(PUT|DELETE) .*") == []

    apply(late(f"{name}-new"), late("2h"))
    assert enterprise.agent.find(PATHS[token.type_name], old_token) is None
    assert enterprise.get(PATHS[token.type_name], token.state["id"])["ExpirationTTL"] == "2h0m0s"
    assert enterprise.get(RULE, rule.state["id"])["AuthMethod"] == f"{name}-new"
    assert enterprise.agent.find(PATHS[POLICY], name) is None
    assert {each["Name"] for each in enterprise.objects.values()} == {f"{name}-new"}
    terraform.assert_settled()


def test_a_namespace_with_an_unknown_name_keeps_what_is_in_it(terraform, nomad, name):
    namespace = terraform.resource(NAMESPACE, timeouts={"delete": "1s"})
    inside = Expression(f"{namespace.address}.name")
    terraform.declare(
        "resource", "nomad_variable", "it", path="a", namespace=inside, items={"a": "1"}
    )
    namespace.configure(name=name)
    terraform.try_apply().succeeded()
    before = nomad.get("/v1/var/a", namespace=name)
    namespace.configure(name=late(name))
    terraform.try_apply().succeeded()
    assert nomad.get("/v1/var/a", namespace=name) == before

    namespace.configure(name=late(f"{name}-new"))
    terraform.try_apply().failed("still in use", "Variables: a")
    terraform.try_apply().succeeded()
    assert nomad.get("/v1/var/a", namespace=f"{name}-new")["Items"] == {"a": "1"}
    assert nomad.find(PATHS[NAMESPACE], name) is None
    terraform.assert_settled()
