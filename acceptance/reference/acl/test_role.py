import pytest

from acceptance.reference.acl.objects import ROLE
from acceptance.support import CREATE, UPDATE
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
