"""A cluster with ACLs on that has no tokens: it is new, or its servers have lost their data."""

import re
from unittest.mock import Mock

import pytest

from acceptance.cluster.fresh_agent import FreshAgent
from acceptance.renaming.samples import ENTERPRISE, SAMPLES, Cluster
from acceptance.support import CREATE
from acceptance.support.jobspecs import idle
from tools.fault_proxy import Answer, FaultProxy

BOOTSTRAP = "nomad_acl_bootstrap.cluster"


def declare(terraform, agent, resources):
    terraform.use(agent)
    terraform.declare("provider", "nomad", secret_id=agent.secret)
    terraform.declare("resource", *BOOTSTRAP.split("."), secret_id_wo=agent.secret)
    for type_name, arguments in resources.items():
        terraform.declare("resource", type_name, "it", depends_on=[BOOTSTRAP], **arguments)
    return {f"{type_name}.it": CREATE for type_name in resources}


@pytest.mark.slow
def test_every_type_can_be_planned(terraform, name):
    names_only = Mock(Cluster, nomad=Mock(node_id="00000000-0000-0000-0000-000000000000"))
    names_only.host_path.return_value = "/srv/data"
    for maker in ("policy", "auth_method", "disk", "volume"):
        getattr(names_only, maker).return_value = name
    resources = {
        type_name: sample(f"{name}-{n}", names_only)
        for n, (type_name, sample) in enumerate(SAMPLES.items())
        if type_name not in ("nomad_acl_bootstrap", *ENTERPRISE)
    }
    with FreshAgent() as agent:
        actions = {BOOTSTRAP: CREATE, **declare(terraform, agent, resources)}
        assert terraform.plan().actions == actions
        # As after a loss of the servers' data, when the state holds only the bootstrap.
        gone = "00000000-0000-0000-0000-000000000001"
        terraform.seed_state(BOOTSTRAP, {"id": gone, "accessor_id": gone})
        assert terraform.plan().actions == actions
    terraform.state_file.unlink()


@pytest.mark.slow
@pytest.mark.both_clis
def test_the_error_after_a_loss_of_data_leads_out(terraform, name):
    resources = {
        "nomad_job": {"jobspec": idle(name)},
        "nomad_variable": {"path": name, "items": {"a": "1"}},
        "nomad_namespace": {"name": name},
    }
    with FreshAgent() as first:
        actions = declare(terraform, first, resources)
        run = terraform.apply({BOOTSTRAP: CREATE, **actions})
        assert "region" not in run.warnings

    with FreshAgent() as rebuilt:
        declare(terraform, rebuilt, resources)
        errors = terraform.try_apply().failed("the bootstrap is gone").errors
        assert all(map(terraform.instance, actions))
        (target,) = set(re.findall(r"terraform apply (\S+)", errors))
        terraform.try_apply(target.replace("NAME", "cluster")).succeeded()
        terraform.apply(actions)
        assert rebuilt.get("/v1/var/{}", name)["Items"] == {"a": "1"}
    terraform.state_file.unlink()


@pytest.mark.slow
def test_a_bootstrap_waits_by_default_within_its_timeouts(terraform):
    with FreshAgent() as agent, FaultProxy(agent) as proxy:
        terraform.use(proxy)
        bootstrap = terraform.resource("nomad_acl_bootstrap", secret_id_wo=agent.secret)
        down = proxy.inject(Answer(502), times=float("inf"))
        bootstrap.apply_fails(CREATE, "waited 1 s", "timeouts", timeouts={"create": "1s"})
        down.times = down.hits + 12  # more than any request is tried
        bootstrap.configure()
        bootstrap.apply(CREATE)
        assert agent.get("/v1/acl/token/self")["AccessorID"] == bootstrap.state["id"]
    terraform.state_file.unlink()
