"""`nomad_job_dispatch`, which runs each piece of work once.

A killed apply stores no state, and leaves only the child in Nomad. So a create follows a child of
the same work (see work.py), unless that child is retired. A delete or an update retires its child
by marking it as stable, which means nothing else for a batch job.

The state records that a run took place, so nothing that happens to the child later alters it. The
child of a job that is also periodic is no run. It is a schedule, which lives on in Nomad.
"""

import base64
from contextlib import suppress
from functools import partial
from typing import Literal

from nomad_provider.client import Deadline, Json, SuppressForbidden
from nomad_provider.diagnostics.errors import CancelledError, NotFoundError, ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.conflicts import Intent
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.private import Record
from nomad_provider.operations import children, refusals
from nomad_provider.operations.address import Address, address_in
from nomad_provider.operations.children import Standing
from nomad_provider.operations.waits.progress import Progress
from nomad_provider.resources._shared.features import require_version
from nomad_provider.resources.job_dispatch import work
from nomad_schemas.core import UNKNOWN, known, replace
from nomad_schemas.operations.launches import DispatchedJob, DispatchStatus
from nomad_schemas.operations.limits import seconds

_ANY_WORK = "unknown"
_UNTAINT = "run `terraform untaint 'ADDRESS'`"
_DETACH = "apply once with detach = true"
_FORGET = "run `terraform state rm 'ADDRESS'`, and apply"


class DispatchNotes(Record):
    #: The work of a create, for the delete of the tainted resource that it may replace.
    retried_work: str | None = None


class JobDispatches(Resource[DispatchedJob], name="nomad_job_dispatch"):
    noun = "dispatch"
    import_id = ""

    def _child(self, state: DispatchedJob) -> Address:
        return address_in(self.nomad, state)._replace(id=state.id)

    def place(self, model: DispatchedJob) -> Identity:
        return Identity(self.kind, (work.digest_of(model) or UNKNOWN,))

    def names(self, model: DispatchedJob) -> tuple[Identity, ...]:
        return self.identity(model), self.place(model)

    def parts(self, model: DispatchedJob) -> frozenset[str] | None:
        """Two resources with the same arguments do not meet while each has its own child."""
        return frozenset([model.id]) if known(model.id) else None

    def label(self, model: DispatchedJob) -> str:
        return f'The dispatch of "{model.job_id}" with these arguments and triggers'

    def intent(self, action: Literal["destroy", "keep", "create"], model: DispatchedJob) -> Intent:
        intent = super().intent(action, model)
        advice = "To run it for each, give them different triggers, such as count.index."
        return intent if action == "destroy" else intent._replace(if_shared=advice)

    def read(self, state: DispatchedJob) -> DispatchedJob:
        if state.status == "scheduled" and self._child(state).get()["Stop"]:
            raise NotFoundError(f'Job "{state.id}" was stopped')
        return state

    def plan(self, change: Change[DispatchedJob]) -> None:
        prior, planned = change.prior, change.planned
        if prior:
            is_edited = work.differs(prior, planned)
            change.must_write = is_edited or prior.status == "unconfirmed"
            if not change.must_write:
                return
            change.set(id=UNKNOWN, status=UNKNOWN)
            if not (is_edited or planned.detach):
                self._require_outcome(prior, _DETACH)
        elif not (change.predecessor or self.peers.applying):
            self.private.notes_as(DispatchNotes).retried_work = work.digest_of(planned) or _ANY_WORK
            for tainted in self.peers.stored.get(self.place(planned), ()):
                if tainted.status == "unfinished":
                    self._require_outcome(tainted, _UNTAINT)
                    change.target = replace(planned, id=tainted.id)  # not a deposed one's child
        if isinstance(planned.priority, int):
            require_version(self.nomad, children.PRIORITY_SINCE, "priority", ("priority",))
        wanted = replace(planned, payload_wo=change.config.payload_wo)
        address = address_in(self.nomad, planned)
        fits = partial(refusals.of_dispatch, config=wanted)
        self.report.warn_all(refusals.check_at_plan(address, self.peers, fits))

    def _require_outcome(self, state: DispatchedJob, to_accept: str) -> Standing:
        standing = children.standing_of(self._child(state))
        if standing is Standing.LOST:
            raise refusals.lost_outcome(state.id, to_accept=to_accept, to_repeat=_FORGET)
        return standing

    def create(self, plan: DispatchedJob) -> DispatchedJob:
        child = self._tainted_child(plan) or self._dispatch(plan)
        return self._follow(child, plan, "unfinished")

    def _replaced_by(self, plan: DispatchedJob) -> list[DispatchedJob]:
        """Return the resources with the same arguments that this apply has destroyed."""
        return [old for old in self.peers.destroyed[self.kind] if not work.differs(old, plan)]

    def _tainted_child(self, plan: DispatchedJob) -> Json | None:
        """A timeout or Ctrl-C taints the resource. Its successor goes on waiting."""
        for old in self._replaced_by(plan):
            child = self._child(old)
            job: Json | None = child.find() if old.status == "unfinished" else None
            if job and not job["Stable"] and children.standing_of(child) is not Standing.FAILED:
                return job
        return None

    def update(self, prior: DispatchedJob, plan: DispatchedJob) -> DispatchedJob:
        if not work.differs(prior, plan):
            if plan.detach and children.standing_of(self._child(prior)) is not Standing.FAILED:
                return replace(plan, id=prior.id, status="detached")
            if self._require_outcome(prior, _DETACH) is not Standing.FAILED:
                return self._follow(self._child(prior).get(), plan, "unconfirmed")
        return self._follow(self._dispatch(plan, prior), plan, "unconfirmed")

    def _dispatch(self, plan: DispatchedJob, prior: DispatchedJob | None = None) -> Json:
        """Return a new child, or the one of an apply that could not store its result."""
        address = address_in(self.nomad, plan)
        parent = refusals.existing(address)
        refusals.of_dispatch(parent, plan)
        if prior:
            self._retire(prior)
        before = address.get("/summary")["ModifyIndex"]  # each new child moves it
        tokens = work.tokens(address, parent, plan, prior.id if prior else "")
        while True:
            child = children.dispatch(address, plan, next(tokens))
            job: Json = child.get()
            if job["CreateIndex"] > before:
                return job
            if self._may_follow(child, job, plan, is_update=prior is not None):
                self.warn(
                    f'Job "{address.id}" has a child with these arguments already',
                    f'This resource follows that child, "{child.id}", as it must after an apply '
                    "that did not finish. If the child is another configuration's, give the two "
                    "different triggers.",
                )
                return job

    def _may_follow(
        self, child: Address, job: Json, plan: DispatchedJob, *, is_update: bool
    ) -> bool:
        """Tell whether an earlier child does this resource's work. Raise if nobody can tell."""
        if job["Stable"]:
            return False
        standing = children.standing_of(child)
        if standing is Standing.FAILED:
            return False
        if standing is Standing.LOST and not plan.detach:
            raise refusals.lost_outcome(child.id, to_accept=_DETACH, to_repeat="change triggers")
        # An update's token comes from its state, and a schedule is retired by a stop.
        if is_update or job["Periodic"] is not None or _mark(child, job, retired=False):
            return True
        # This ACL token cannot have retired the child.
        if self._replaced_by(plan):
            return False
        if standing is Standing.RUNNING and not plan.detach:
            return True
        raise ProviderError(
            f'Job "{plan.job_id}" may have been dispatched already',
            f'Its child "{child.id}" has the same arguments. It is from an apply that was killed, '
            "or from a resource that was destroyed. Only a token with the capability stable-job "
            "(before Nomad 1.11.2: submit-job) can keep the two apart.\n\n"
            "To take that child as the run, apply with such a token. To run the job again, change "
            "triggers.",
        )

    def _follow(self, job: Json, plan: DispatchedJob, if_cut_off: DispatchStatus) -> DispatchedJob:
        state = replace(plan, id=job["ID"], status="complete")
        if job["Periodic"] is not None:
            return replace(state, status="scheduled")
        if plan.detach:
            return replace(state, status="detached")
        self.checkpoint, child = replace(state, status=if_cut_off), self._child(state)
        try:
            children.follow(child, Deadline(seconds(plan.timeout)), Progress())
        except CancelledError:
            raise
        except ProviderError:
            # A known failure stays out of the state, where it would look like a lost outcome later.
            with suppress(ProviderError):
                if children.standing_of(child) is Standing.FAILED:
                    self.checkpoint = None
            raise
        return state

    def revision(self, state: DispatchedJob) -> None:
        """A delete touches nothing that somebody could have changed."""

    def still_ours(self, state: DispatchedJob) -> DispatchedJob:
        """`delete` has work to do even if another resource has followed this child."""
        return state

    def delete(self, state: DispatchedJob) -> None:
        retried = self.private.notes_as(DispatchNotes).retried_work
        if super().still_ours(state) is None:
            if state.status in ("complete", "detached"):
                self._run_again(state)
        elif state.status == "unfinished" and retried in (_ANY_WORK, work.digest_of(state)):
            self._require_outcome(state, _UNTAINT)  # the plan may be hours old
        else:
            self._retire(state)

    def _run_again(self, state: DispatchedJob) -> None:
        """Carry out a replacement under create_before_destroy.

        Its create came first, looked just like the create after a kill, and followed this child.
        """
        payload = base64.b64decode(self._child(state).get()["Payload"] or "").decode()
        self.report.conceal(wanted := replace(state, payload_wo=payload))  # no state holds that
        again = self._follow(self._dispatch(wanted, state), state, "unfinished")
        self._retire(again)
        self.warn(
            f'Job "{state.job_id}" was dispatched again, as the last step of its replacement',
            f'The new child is "{again.id}". Under create_before_destroy, what depends on this '
            "resource does not wait for it. To run it first, change triggers instead.",
        )

    def _retire(self, state: DispatchedJob) -> None:
        """Stop a schedule. Any other child goes on, if it still runs."""
        child = self._child(state)
        if (job := child.find()) is None:
            return
        if job["Periodic"] is None:
            _mark(child, job, retired=True)
        elif not job["Stop"]:
            child.deregister(purge=False)


def _mark(child: Address, job: Json, *, retired: bool) -> bool:
    """Mark a child as retired or not, and tell whether the ACL token may do so."""
    body = {"JobID": child.id, "JobVersion": job["Version"], "Stable": retired}
    with SuppressForbidden():
        child.nomad.put("/v1/job/{}/stable", child.id, body=body, **child.scope)
        return True
    return False
