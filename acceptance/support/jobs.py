"""The `jobs` fixture's class."""

from acceptance.support import CREATE


class Jobs:
    """Several nomad_job resources in one workspace, since each command costs a second."""

    def __init__(self, terraform, agent, client, prefix):
        self.terraform, self.agent, self.client, self.prefix = terraform, agent, client, prefix
        self.arguments = {}

    def id(self, key):
        return f"{self.prefix}-{key}"

    def declare(self, key, jobspec, **arguments):
        self.arguments[key] = {}
        self.change(key, jobspec=jobspec, **arguments)

    def change(self, key, **arguments):
        self.arguments[key].update(arguments)
        self.terraform.declare("resource", "nomad_job", key, **self.arguments[key])

    def remove(self, key):
        del self.arguments[key]
        self.terraform.remove("resource", "nomad_job", key)

    def addressed(self, actions):
        return {f"nomad_job.{key}": action for key, action in actions.items()}

    def create(self):
        return self.apply(**dict.fromkeys(self.arguments, CREATE))

    def apply(self, *flags, **actions):
        return self.terraform.apply(self.addressed(actions), *flags)

    def plan(self, *flags, **actions):
        run = self.terraform.plan(*flags)
        assert run.actions == self.addressed(actions), run.warnings
        return run

    def state(self, key):
        return self.terraform.state(f"nomad_job.{key}")

    def live(self, key):
        return self.client.job.get_job(self.id(key))

    def task(self, key):
        return self.live(key)["TaskGroups"][0]["Tasks"][0]

    def count(self, key):
        return self.live(key)["TaskGroups"][0]["Count"]

    def allocations(self, key):
        return self.client.job.get_allocations(self.id(key))

    def running(self, key):
        return {a["ID"] for a in self.allocations(key) if a["ClientStatus"] == "running"}

    def edit(self, key, change=lambda job: job.update(Meta={"edited": "outside"})):
        """Read, edit and post back, as the API's users do."""
        job = self.live(key)
        change(job)
        self.client.job.register_job(job["ID"], {"Job": job})

    def scale(self, key, count):
        body = {"Count": count, "Target": {"Group": "main"}}
        self.agent.put("/v1/job/{}/scale", self.id(key), body=body)
