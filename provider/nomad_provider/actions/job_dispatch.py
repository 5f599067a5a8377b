from nomad_provider.actions._shared.job_action import JobAction
from nomad_provider.client import Deadline, Json
from nomad_provider.operations import children, refusals
from nomad_provider.operations.address import Address
from nomad_schemas.operations.jobs import Dispatch


class DispatchJob(JobAction[Dispatch], name="nomad_job_dispatch"):
    check = staticmethod(refusals.of_dispatch)

    def run(self, address: Address, job: Json, config: Dispatch, until: Deadline) -> None:
        child = children.dispatch(address, config)
        self.progress.say(f'Dispatched job "{child.id}".')
        if not config.detach:
            children.follow(child, until, self.progress)
