from nomad_provider.actions._shared.job_action import JobAction
from nomad_provider.client import Deadline, Json
from nomad_provider.operations import refusals, verdicts
from nomad_provider.operations.address import Address
from nomad_provider.operations.causes import quoted
from nomad_provider.operations.follower import Follower
from nomad_provider.operations.progress import if_interrupted
from nomad_schemas.operations.jobs import Promote


class PromoteJob(JobAction[Promote], name="nomad_job_promote"):
    check = staticmethod(refusals.of_promote)

    def run(self, address: Address, job: Json, config: Promote, until: Deadline) -> None:
        follower, only = Follower(address, job, until, self.progress), config.groups or ()
        with if_interrupted(
            f'The deployment of job "{address.id}" goes on in Nomad. Canaries that were not '
            "promoted yet wait until you invoke this action again."
        ):
            follower.require(follower.await_scheduler())
            deployment = follower.deployment
            held = verdicts.unpromoted(deployment) if deployment else []
            if not any(name in only or not only for name in held):
                self.progress.say(f'Job "{address.id}" has nothing to promote.')
            if deployment:  # even so: an earlier promotion may still be rolling out
                follower.require(
                    follower.await_deployment(deployment["ID"], promote=True, only=only)
                )
        if follower.deployment and (held := verdicts.unpromoted(follower.deployment)):
            self.progress.say(f"The canaries of {quoted(held)} still await promotion.")
