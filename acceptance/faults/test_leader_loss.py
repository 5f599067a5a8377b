from contextlib import ExitStack

import pytest

from acceptance.support.jobspecs import idle
from tools.dev_agent import Agent, wait_for
from tools.fault_proxy import Edited, FaultProxy

JOBS = 100


@pytest.fixture
def cluster():
    """Three servers. The first is the leader."""
    with ExitStack() as stack:

        def start(name, settings):
            agent = stack.enter_context(Agent(acl=False, settings=f'name = "{name}"\n{settings}'))
            stack.callback(agent.process.wait)
            stack.callback(agent.process.kill)  # without a quorum, an orderly stop is slow
            return agent

        leader = start("first", 'autopilot { server_stabilization_time = "1ms" }')
        gossip = f"127.0.0.1:{leader.get('/v1/agent/self')['member']['Port']}"
        join = f'server {{\n bootstrap_expect = 3\n server_join {{ retry_join = ["{gossip}"] }}\n}}'
        servers = [leader, start("second", join), start("third", join)]
        wait_for(lambda: voters(leader) == 3, "three voters")
        yield servers


def voters(agent):
    return sum(s["Voter"] for s in agent.get("/v1/operator/raft/configuration")["Servers"])


@pytest.mark.slow
def test_an_apply_outlasts_the_leader(terraform, cluster):
    leader, follower, _ = cluster
    old_leader = follower.get("/v1/status/leader")
    for n in range(JOBS):
        terraform.declare("resource", "nomad_job", f"job{n}", jobspec=idle(f"job-{n}"))
    with FaultProxy(follower) as proxy:

        def kill_leader(_):
            leader.process.kill()
            sent.append(len(proxy.seen("PUT /v1/jobs")))

        terraform.use(proxy)
        sent = []
        proxy.inject(Edited(kill_leader), "PUT /v1/jobs", skip=9)
        assert terraform.try_apply("-parallelism=50").succeeded().warnings == ""
        assert sent[0] < JOBS
        assert proxy.most_connections < 100
        terraform.assert_settled("-parallelism=50")
    assert follower.get("/v1/status/leader") != old_leader
    assert [follower.get("/v1/job/{}", f"job-{n}")["Version"] for n in range(JOBS)] == [0] * JOBS
    terraform.state_file.unlink()  # the jobs go with the cluster
