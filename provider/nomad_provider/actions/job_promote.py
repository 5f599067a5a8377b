from nomad_provider.actions._shared.job_action import JobAction
from nomad_provider.client import Deadline, Json
from nomad_provider.operations import refusals
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.causes import quoted
from nomad_provider.operations.waits.deployment import DeploymentWait
from nomad_provider.operations.waits.progress import if_interrupted
from nomad_schemas.operations.jobs import Promote


class PromoteJob(JobAction[Promote], name="nomad_job_promote"):
    check = staticmethod(refusals.of_promote)

    def run(self, address: Address, job: Json, config: Promote, until: Deadline) -> None:
        only = config.groups or ()
        release = DeploymentWait(address, job, until, self.progress, promote=True, only=only)
        with if_interrupted(
            f'The deployment of job "{address.id}" goes on in Nomad. Canaries that were not '
            "promoted yet wait until you invoke this action again."
        ):
            release.require(release.await_scheduler())
            deployment = release.deployment
            held = verdicts.unpromoted(deployment) if deployment else []
            if not any(name in only or not only for name in held):
                self.progress.say(f'Job "{address.id}" has nothing to promote.')
                self._warn_of_a_rollback(address, job)
            # Even with nothing to promote, an earlier promotion may still be rolling out.
            if deployment and deployment["Status"] != "successful":
                release.require(release.await_release())
            elif not deployment and verdicts.has_lost_its_deployment(job, release.allocations()):
                release.require(verdicts.failed("was not deployed"))
        self.report.warn_all(release.warnings)
        if release.deployment and (held := verdicts.unpromoted(release.deployment)):
            self.progress.say(f"The canaries of {quoted(held)} still await promotion.")
            if ignored := verdicts.with_ignored_auto_promote(release.deployment):
                self.warn(
                    f"Nomad does not promote {quoted(ignored)} by itself",
                    "It ignores auto_promote unless every group with canaries has it. Add these "
                    "to groups, or leave groups out.",
                    ("groups",),
                )

    def _warn_of_a_rollback(self, address: Address, job: Json) -> None:
        before = {**job, "Version": job["Version"] - 1}
        deployment = verdicts.own_deployment(before, address.get("/deployments"))
        if deployment and verdicts.rollback_of(deployment) is not None:
            self.warn(
                f'The last release of job "{address.id}" was rolled back',
                f"Deployment {deployment['ID']} has ended: {deployment['StatusDescription']}.",
            )
