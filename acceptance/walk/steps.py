"""Choosing a walk's steps, without a look at the cluster, so that a seed always gives the same.

Many types are edited before each command, because the commands take nearly all the time.
"""

import random

from acceptance.walk.commands import FAULTS, HOLDS
from acceptance.walk.kinds import DRAINS, KINDS
from acceptance.walk.kinds.base import TWINS
from acceptance.walk.rules import OBJECT_RULES

_KINDS_IN_A_WALK = 10
_PARALLELISMS = (1, 2, 3, 10, 10, 50)


def steps(seed, commands, kinds=tuple(KINDS)):
    """Return the steps of a walk that has this many commands between its first and its last."""
    dice = random.Random(seed)
    left_out = dice.choice(DRAINS)
    keys = [key for key in kinds if key != left_out or not set(DRAINS) <= set(kinds)]
    keys = dice.sample(keys, min(len(keys), _KINDS_IN_A_WALK))
    large = dice.choice([key for key in keys if "change_all" in KINDS[key].edits] or [None])
    found = [f"under {dice.choice(('terraform', 'tofu'))}"]
    beginnings = {key: _beginning(dice, key, is_large=key == large) for key in keys}
    tested = [key for key in keys if KINDS[key].rules is OBJECT_RULES and key != large]
    found += [step for key in tested for step in beginnings.pop(key)]
    found += _sometimes(dice, 0.3, ["test"])
    found += [step for beginning in beginnings.values() for step in beginning]
    found += [dice.choice(("apply", "apply", "apply_timing_out"))]
    for _ in range(commands):
        found += [f"parallelism {dice.choice(_PARALLELISMS)}"]
        found += [f"on_failure {dice.choice(('retry', 'retry', 'collect', 'undo'))}"]
        found += [step for key in keys for step in _edits(dice, key, is_large=key == large)]
        found += _command(dice, keys)
    if dice.random() < 0.5:
        return [*found, "destroy"]
    return [*found, *(f"{key} remove_all 0" for key in keys), *_command(dice, keys)]


def _sometimes(dice, chance, words):
    return [dice.choice(words)] if words and dice.random() < chance else []


def _beginning(dice, key, *, is_large):
    verbs = [
        "add",
        *_sometimes(dice, 0.3, ["create_before_destroy"]),
        *([dice.choice(("add_large_count", "add_large_for_each"))] if is_large else []),
        *([] if is_large else [dice.choice(("add_count", "add_for_each"))]),
        *_sometimes(dice, 0.4, ["delete_last", "delete_first"]),
    ]
    return [f"{key} {verb} 0" for verb in verbs]


def _edits(dice, key, *, is_large):
    kind, pick = KINDS[key], dice.randrange(6)
    verbs = [
        *_sometimes(dice, 0.9, kind.edits),
        *_sometimes(dice, 0.3, kind.edits),
        *_sometimes(dice, 0.1 * (not kind.exclusive), TWINS),
        *_sometimes(dice, 0.4 * is_large, ["change_all", "change_keys", "shift_count"]),
        *_sometimes(dice, 0.35, kind.modifiers),
    ]
    return [f"{key} {verb} {pick}" for verb in verbs]


def _command(dice, keys):
    after_plan = [
        f"{key} {verb} {dice.randrange(6)} after_plan"
        for key in keys
        for verb in _sometimes(dice, 0.6, KINDS[key].edits_after_plan)
    ]
    journey = _sometimes(dice, 0.4, ["collected"])
    saved_plan = [*after_plan, " ".join(["apply_saved_plan", *journey])]
    moment = f"{dice.choice(list(HOLDS))} {dice.choice(keys)}"
    return dice.choice(
        [
            ["apply"],
            ["collect_garbage", "apply"],
            ["apply_launching"],
            ["plan_and_give_up"],
            ["apply_timing_out"],
            ["apply_while_in_use"],
            ["apply_collecting"],
            ["kill_node"],
            *[[f"apply_spoiling {dice.choice(list(FAULTS))} {dice.choice(('PUT', 'DELETE'))}"]] * 2,
            [f"interrupt {moment}"],
            [f"kill_provider {moment}"],
            [f"kill_cli {moment}"],
            *[saved_plan] * 4,
        ]
    )
