"""The walk's own cluster. What only some types need is started on first use."""

from contextlib import ExitStack, contextmanager
from functools import cached_property

from acceptance.support.jobspecs import idle, jobspec
from tools.dev_agent import Agent, wait_for
from tools.dev_agent.second_client import kill_client, second_client

#: The pool of the node that runs the walk's tasks, and that the walk kills.
WORK_POOL = "work"


class Cluster(ExitStack):
    def __enter__(self):
        self.agent = self.enter_context(Agent())
        return self

    @cached_property
    def csi_root(self):
        return self.agent.start_csi_plugin()

    @cached_property
    def spare_node(self):
        """A node in a pool of its own, so that draining it disturbs no other type."""
        return self.enter_context(second_client(self.agent, node_pool="spare"))

    @cached_property
    def work_node(self):
        return self.enter_context(second_client(self.agent, node_pool=WORK_POOL, name="work"))

    def kill_work_node(self):
        """Return the allocations that it had."""
        kill_client(self.agent, self.work_node)
        return self.agent.get("/v1/node/{}/allocations", self.work_node)

    def replace_work_node(self):
        """Nomad takes the old node's allocations for lost, and starts them on the new one."""
        self.agent.put("/v1/node/{}/purge", vars(self).pop("work_node"))
        return self.work_node

    @contextmanager
    def running(self, job_id, **parts):
        """Run a service inside this block, which gets the ID of its allocation."""
        nomad = self.agent
        nomad.run_job(jobspec(job_id, **parts))
        try:
            yield wait_for(lambda: nomad.live_allocations(job_id), f"the job {job_id}")[0]["ID"]
        finally:
            nomad.delete("/v1/job/{}", job_id)
            wait_for(lambda: not nomad.live_allocations(job_id), f"the end of {job_id}")

    def wait_for_batch_jobs(self):
        def have_ended():
            return all(each["JobType"] != "batch" for each in self.agent.live_allocations())

        wait_for(have_ended, "the batch jobs")

    def collect_garbage(self):
        """Return once Nomad has collected the finished jobs and evaluations."""
        nomad = self.agent
        nomad.run_job(idle("collected"))
        last = nomad.put("/v1/job/collected/evaluate", body={"JobID": "collected"})["EvalID"]
        wait_for(lambda: not nomad.get("/v1/evaluations", status="pending"), "the scheduler")

        def is_collected():
            nomad.put("/v1/system/gc")
            return not nomad.find("/v1/evaluation/{}", last)

        wait_for(is_collected, "the garbage collector")
