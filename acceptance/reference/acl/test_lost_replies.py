from acceptance.reference.acl.objects import new_jwt_method
from tools.fault_proxy import LOSE_REPLY, RESET, FaultProxy


def test_nothing_is_made_twice_or_adopted_twice(terraform, nomad, name, policies, issuer):
    method = new_jwt_method(nomad, name, JWKSURL=issuer)
    older_twin = nomad.put("/v1/acl/token", body={"Name": name, "Type": "management"})
    terraform.resource("nomad_acl_token").configure(count=4, name=name, type="management")
    terraform.resource("nomad_acl_role").configure(name=name, policy={"name": policies[0]})
    terraform.resource("nomad_acl_binding_rule").configure(
        count=2, auth_method=method, bind_type="management"
    )

    with FaultProxy(nomad) as proxy:
        terraform.use(proxy)
        faults = [proxy.inject(RESET, "PUT /v1/acl/token", skip=1)]
        for kind in ("token", "role", "binding-rule"):
            faults.append(proxy.inject(LOSE_REPLY, f"PUT /v1/acl/{kind}"))
            faults.append(proxy.inject(LOSE_REPLY, f"DELETE /v1/acl/{kind}/.*"))
        terraform.try_apply().succeeded()

        managed = [
            instance["attributes"]["id"]
            for resource in terraform.stored()["resources"]
            for instance in resource["instances"]
        ]
        made = [t["AccessorID"] for t in nomad.get("/v1/acl/tokens") if t["Name"] == name]
        made += [r["ID"] for r in nomad.get("/v1/acl/roles") if r["Name"] == name]
        made += [r["ID"] for r in nomad.get("/v1/acl/binding-rules") if r["AuthMethod"] == name]
        assert sorted(made) == sorted([*managed, older_twin["AccessorID"]])

        terraform.destroy()
        assert all(fault.hits == 1 for fault in faults)
    terraform.use(nomad)
