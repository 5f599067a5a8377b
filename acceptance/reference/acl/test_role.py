import pytest

from acceptance.reference.acl.objects import ROLE, RULES, new_role
from acceptance.support import CREATE, NO_CHANGE, UPDATE
from acceptance.support.witness import unmatched_keys
from nomad_schemas.acl.role import AclRole


@pytest.mark.core
@pytest.mark.covers("nomad_acl_role", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name, policies):
    role = terraform.resource("nomad_acl_role")
    links = [{"name": policy} for policy in policies]
    role.apply(CREATE, name=name, description="First", policy=links)
    role_id = role.state["id"]
    assert unmatched_keys(AclRole, nomad.get(ROLE, role_id)) == []
    role.verify_import(role_id)

    role.apply(UPDATE, name=f"{name}-renamed", policy=links[1])
    stored = nomad.get(ROLE, role_id)
    assert (stored["Name"], stored["Description"]) == (f"{name}-renamed", "")
    assert stored["Policies"] == [{"Name": policies[1]}]
    nomad.delete(ROLE, role_id)
    role.verify_gone()


def test_a_new_name_that_is_taken_changes_neither_role(terraform, nomad, name):
    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": RULES})
    theirs = new_role(nomad, f"{name}-theirs", name)
    role = terraform.resource("nomad_acl_role", policy={"name": name})
    role.apply(CREATE, name=name)
    role.apply_fails(UPDATE, f"{name}-theirs already exists", name=f"{name}-theirs")
    assert nomad.get("/v1/acl/role/name/{}", f"{name}-theirs")["ID"] == theirs
    role.plan(NO_CHANGE, name=name)
