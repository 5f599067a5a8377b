import os

from nomad_provider.actions._shared.job_action import JobAction
from nomad_provider.client import Deadline, Json
from nomad_provider.operations import children, refusals
from nomad_provider.operations.address import Address
from nomad_provider.resources._shared.features import require_version
from nomad_schemas.operations.launches import Dispatch


class DispatchJob(JobAction[Dispatch], name="nomad_job_dispatch"):
    def check(self, job: Json, config: Dispatch) -> None:
        refusals.of_dispatch(job, config)
        if isinstance(config.priority, int):
            require_version(self.nomad, children.PRIORITY_SINCE, "priority", ("priority",))

    def run(self, address: Address, job: Json, config: Dispatch, until: Deadline) -> None:
        self.report.conceal(config)  # a task's log may quote payload_wo
        child = children.dispatch(address, config, os.urandom(16).hex())
        self.progress.say(f'Dispatched job "{child.id}".')
        if job["Periodic"] is not None:
            self.warn(
                f'Job "{child.id}" is a schedule, and nothing has run yet',
                f'Job "{address.id}" is also periodic, so each dispatch adds a schedule that runs '
                "until somebody stops it. The resource nomad_job_dispatch keeps exactly one.",
            )
        elif not config.detach:
            children.follow(child, until, self.progress)
