"""The state machine that chooses the steps.

It draws them without a look at the cluster, so that a seed always gives the same ones. Each rule
edits many types and then runs one command, because the commands take nearly all the time.
"""

import time

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from acceptance.walk.kinds import KINDS
from acceptance.walk.walker import FAULTS, HOLDS

BY_HAND = ("write_by_hand", "delete_by_hand", "recreate_by_hand")
#: Those that make two instances mean one object come up more often.
EDITS = (
    *("add", "add_count", "add_twin", "remove", "remove", "change", "change_name", "take_name"),
    *("swap_names", "move", "import_new", "taint", *BY_HAND),
    *("rename", "shift_count", "replace") * 3,
)
JOB_EDITS = ("change_type", "need_missing_pool", "rename_onto_alias") * 2
MODIFIERS = ("unknown_name", "unknown_values", "create_before_destroy", "allow_replacement")


def _steps(key, *choices, suffix=""):
    """Draw at most one edit from each of the choices. An empty word stands for none."""
    verbs = st.tuples(*map(st.sampled_from, choices))
    return st.builds(
        lambda chosen, pick: [f"{key} {verb} {pick}{suffix}" for verb in chosen if verb],
        verbs,
        st.sampled_from(range(6)),
    )


def _for_every_kind(steps_of):
    return st.tuples(*map(steps_of, KINDS)).map(lambda lists: [s for each in lists for s in each])


def _edits(key):
    own = EDITS + (JOB_EDITS if key == "job" else ())
    return _steps(key, ("", *own), ("",) * len(own) * 2 + own, ("",) * 4 + MODIFIERS)


edits = _for_every_kind(_edits)
beginnings = _for_every_kind(
    lambda key: _steps(
        key, ["add"], ("", "create_before_destroy"), ["add_count"], ("", "", "delete_last")
    )
)
edits_after_plan = _for_every_kind(lambda key: _steps(key, ("", *BY_HAND), suffix=" after_plan"))


class Walk(RuleBasedStateMachine):
    def __init__(self, new_walker, deadline):
        super().__init__()
        self.new_walker, self.deadline, self.walker = new_walker, deadline, None

    def _take(self, edits, command):
        # Hypothesis begins each search with a walk that has no edits.
        if not edits or time.monotonic() > self.deadline:
            return
        if self.walker is None:
            self.walker = self.new_walker()
            edits = [*self.beginning, "apply", *edits]
        for step in (*edits, command):
            self.walker.take(step)

    @initialize(beginning=beginnings)
    def begin(self, beginning):
        self.beginning = beginning

    @rule(edits=edits)
    def apply(self, edits):
        self._take(edits, "apply")

    @rule(
        edits=edits, fault=st.sampled_from(list(FAULTS)), method=st.sampled_from(["DELETE", "PUT"])
    )
    def apply_spoiling(self, edits, fault, method):
        self._take(edits, f"apply_spoiling {fault} {method}")

    @rule(edits=edits, when=st.sampled_from(list(HOLDS)), key=st.sampled_from(list(KINDS)))
    def interrupt(self, edits, when, key):
        self._take(edits, f"interrupt {when} {key}")

    @rule(edits=edits, by_hand=edits_after_plan)
    def apply_saved_plan(self, edits, by_hand):
        self._take(edits + by_hand, "apply_saved_plan")

    @rule(edits=edits)
    def apply_while_mounted(self, edits):
        self._take(edits, "apply_while_mounted")

    def teardown(self):
        if self.walker:
            try:
                for step in (*(f"{key} remove_all 0" for key in KINDS), "apply"):
                    self.walker.take(step)
            finally:
                self.walker.clean_up()


def search(new_walker, number, steps, deadline=float("inf")):
    """Make the one walk that this seed gives. Findings go to the walker's `report`."""
    options = settings(
        max_examples=2,
        stateful_step_count=steps,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: Walk(new_walker, deadline)), settings=options)
