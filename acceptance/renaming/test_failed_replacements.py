"""A replacement whose create is bound to fail does not destroy the old object first."""

import pytest

from acceptance.reference.acl.objects import ROLE, RULES, TOKEN, new_role
from acceptance.support import CREATE, REPLACE, Expression
from acceptance.support.jobspecs import env, idle, jobspec
from acceptance.support.witness import PATHS

JOB, VARIABLE = "/v1/job/{}", PATHS["nomad_variable"]


@pytest.fixture
def policy(nomad, name):
    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": RULES})
    return name


def test_a_role_whose_new_name_is_taken(terraform, nomad, name, policy):
    role = terraform.resource("nomad_acl_role", description="Ours", policy={"name": policy})
    role.apply(CREATE, name=name)
    ours, theirs = role.state["id"], new_role(nomad, f"{name}-taken", policy)

    flag = f"-replace={role.address}"
    role.plan_fails("exists already", flags=[flag], name=f"{name}-taken")
    assert nomad.get(ROLE, ours)["Name"] == name

    nomad.delete(ROLE, theirs)
    role.apply(REPLACE, flag)


def test_a_tainted_variable_whose_new_path_is_taken(terraform, nomad, name):
    nomad.put(VARIABLE, f"{name}-taken", body={"Items": {"owner": "them"}})
    variable = terraform.resource("nomad_variable")
    variable.apply(CREATE, path=name, items={"owner": "us"})

    terraform.run("taint", variable.address).succeeded()
    variable.configure(path=f"{name}-taken", items={"owner": "us"})
    variable.apply_fails(REPLACE, "was not destroyed", "in the way")
    assert nomad.get(VARIABLE, name)["Items"] == {"owner": "us"}

    variable.apply(REPLACE, path=name, items={"other": "items"})  # it is in its own way


def test_tainted_objects_whose_successors_need_what_does_not_exist(terraform, nomad, name, policy):
    missing = f"{name}-missing"
    variable = terraform.resource("nomad_variable", path=name, items={"owner": "us"})
    role = terraform.resource("nomad_acl_role")
    variable.configure()
    role.configure(name=name, policy={"name": policy})
    terraform.try_apply().succeeded()
    role_id = role.state["id"]
    for each in (variable, role):
        terraform.run("taint", each.address).succeeded()

    variable.configure(namespace=missing)
    role.configure(name=name, policy={"name": missing})
    run = terraform.try_apply()
    assert nomad.find(VARIABLE, name)
    assert nomad.find(ROLE, role_id)
    run.failed("The variable was not destroyed", "The ACL role was not destroyed")

    nomad.put("/v1/namespace", body={"Name": missing})
    nomad.put("/v1/acl/policy/{}", missing, body={"Name": missing, "Rules": RULES})
    assert terraform.try_apply().succeeded().actions == dict.fromkeys(
        (variable.address, role.address), REPLACE
    )


def tainted_job(terraform, name):
    job = terraform.resource("nomad_job")
    job.configure(jobspec=idle(name))
    terraform.try_apply().succeeded()
    terraform.run("taint", job.address).succeeded()
    return job


def test_a_tainted_job_whose_new_node_pool_does_not_exist(terraform, nomad, name):
    job = tainted_job(terraform, name)
    job.configure(jobspec=idle(name, job=f'node_pool = "{name}"'))
    run = terraform.try_apply()
    assert not nomad.get(JOB, name)["Stop"]
    run.failed("was not destroyed", "lacks something that it needs")

    nomad.put("/v1/node/pools", body={"Name": name})
    job.apply(REPLACE)


def test_a_tainted_job_takes_over_a_job_of_its_own_kind_only(terraform, nomad, name):
    job, other, same = tainted_job(terraform, name), f"{name}-other", f"{name}-same"
    nomad.run_job(idle(other, type="batch", job="parameterized {}"))
    job.configure(jobspec=idle(other))
    terraform.try_apply().failed("was not destroyed")
    assert not nomad.get(JOB, name)["Stop"]

    nomad.run_job(idle(same, task=env("theirs")))
    job.apply(REPLACE, jobspec=idle(same))
    assert (nomad.get(JOB, name)["Stop"], nomad.get(JOB, same)["Version"]) == (True, 1)


@pytest.mark.slow
def test_a_job_is_not_stopped_for_one_whose_volume_does_not_exist(terraform, nomad, name):
    def text(job_id=name, **parts):
        modes = 'access_mode = "single-node-writer"\nattachment_mode = "file-system"'
        volume = f'volume "data" {{\ntype = "csi"\nsource = "{name}"\n{modes}\n}}'
        return jobspec(job_id, group=volume, **parts)

    def refuses(*flags, **arguments):
        job.configure(**arguments)
        run = terraform.try_apply(*flags)
        assert not nomad.get(JOB, name)["Stop"]
        assert nomad.get(JOB, name)["Type"] == "service"
        return run.failed().errors

    job = terraform.resource("nomad_job")
    job.apply(CREATE, jobspec=idle(name))
    assert "no CSI volume" in refuses(jobspec=text(f"{name}-new"))
    assert "no CSI volume" in refuses(f"-replace={job.address}", jobspec=text())
    assert "no CSI volume" in refuses(jobspec=text(type="batch"))
    terraform.run("taint", job.address).succeeded()
    assert "was not destroyed" in refuses(jobspec=text())
    job.apply(REPLACE, jobspec=text(), stopped=True)  # a stopped job mounts nothing


def test_a_role_with_a_policy_that_does_not_exist(terraform, name, policy):
    role = terraform.resource("nomad_acl_role")
    role.apply(CREATE, name=name, policy={"name": policy})

    flag, links = f"-replace={role.address}", [{"name": policy}, {"name": f"{name}-new"}]
    role.configure(name=name, policy=links)
    role.plan_fails("ACL policy does not exist", f'"{name}-new"', flags=[flag])

    terraform.declare("resource", "nomad_acl_policy", "new", name=f"{name}-new", rules_hcl=RULES)
    role.configure(name=name, policy={"name": Expression("nomad_acl_policy.new.name")})
    terraform.try_apply(flag).succeeded()


def test_a_token_with_a_role_that_does_not_exist(terraform, nomad, name, policy):
    token = terraform.resource("nomad_acl_token", type="client")
    token.apply(CREATE, role={"id": new_role(nomad, name, policy)})

    nomad.delete(ROLE, gone := new_role(nomad, f"{name}-gone", policy))
    token.configure(role={"id": gone}, expiration_ttl="1h")
    run = terraform.try_apply()
    assert nomad.find(TOKEN, token.state["id"])
    run.failed("ACL role does not exist", gone)


def test_a_role_whose_policy_has_been_deleted(terraform, nomad, name, policy):
    role = terraform.resource("nomad_acl_role")
    role.apply(CREATE, name=name, policy={"name": policy})
    role_id, flag = role.state["id"], f"-replace={role.address}"
    nomad.delete("/v1/acl/policy/{}", policy)
    run = terraform.try_apply(flag)
    assert nomad.find(ROLE, role_id)
    run.failed("ACL policy does not exist", "create that first")

    nomad.put("/v1/acl/policy/{}", policy, body={"Name": policy, "Rules": RULES})
    role.apply(REPLACE, flag)
