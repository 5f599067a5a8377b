"""Properties of the planning pipeline, over random configurations of every resource's schema."""

import random

import pytest

from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.apply import apply
from nomad_provider.lifecycle.handlers import Manager
from nomad_provider.lifecycle.peers import Peers
from nomad_provider.lifecycle.plan import plan
from nomad_provider.lifecycle.private import Private
from nomad_schemas.core import UNKNOWN, fields, known, replace, types, units
from nomad_schemas.core.meanings import Quantity
from nomad_schemas.core.model import block_model, build
from nomad_schemas.core.walk import rebuild

MODELS = {name: handler.model for name, handler in catalog.everything(Resource).items()}


def value_of(kind, chance):
    if isinstance(kind, types.OneOf):
        return chance.choice(kind.choices)
    if isinstance(kind, Quantity):
        is_size = kind.from_api(1) == units.format_size(1)
        return chance.choice(("1GiB", "1024 MiB", "10GB") if is_size else ("90m", "1h30m", "5s"))
    if isinstance(kind, types.Map):
        return {key: value_of(kind.element, chance) for key in "ab" if chance.random() < 0.5}
    if isinstance(kind, types.List):
        return [value_of(kind.element, chance) for _ in range(chance.randrange(3))]
    return chance.choice(
        {"string": ("", "a", "b"), "number": (0, 1), "bool": (False, True)}[kind.wire]
    )


def configuration(model, chance):
    values = {}
    for name, field in fields(model).items():
        if field.role == "block":
            blocks = [configuration(block_model(field), chance) for _ in range(chance.randrange(3))]
            values[name] = (
                blocks if isinstance(field.type, types.List) else next(iter(blocks), None)
            )
        elif field.role == "output" or field.write_only or field.version_of:
            values[name] = None
        else:
            omitted = not field.required and chance.random() < 0.4
            values[name] = None if omitted else value_of(field.type, chance)
    return build(model, values)


class Echo(Manager):
    """The pipeline with no resource's hooks: what is written is what is read."""

    kind = noun = "thing"

    def __init__(self, model):
        super().__init__(Report(), Private())
        self.model, self.peers = model, Peers()

    def plan_for(self, state, config, *, refreshed):
        self.peers = Peers()
        if refreshed and state:
            self.peers.count_refresh(self.identity(state))
        return plan(self, state, config)

    def applied(self, state, config):
        return apply(self, state, self.plan_for(state, config, refreshed=True).planned, config)

    def update(self, _, plan):
        return self.create(plan)

    def revision(self, state):
        return None

    def create(self, plan):
        return rebuild(plan, lambda field, value, _: value if known(value) else field.type.zero())


@pytest.mark.parametrize("type_name", MODELS)
def test_planning_what_was_just_applied_is_empty(type_name):
    chance, state = random.Random(type_name), None
    for _ in range(60):
        config, handler = configuration(MODELS[type_name], chance), Echo(MODELS[type_name])
        state = handler.applied(state, config)
        assert not handler.report.failed
        again = handler.plan_for(state, config, refreshed=True)
        assert (again.planned, again.writes, again.replaced_by) == (state, False, [])


@pytest.mark.parametrize("type_name", MODELS)
def test_the_plan_during_apply_keeps_what_the_first_one_promised(type_name):
    chance, handler = random.Random(type_name), Echo(MODELS[type_name])
    for _ in range(60):
        first, config = (configuration(handler.model, chance) for _ in range(2))
        state = handler.applied(None, first)
        vague = rebuild(config, lambda _, v, __: UNKNOWN if v and chance.random() < 0.2 else v)
        promised = handler.plan_for(state, vague, refreshed=True).planned
        final = handler.plan_for(state, config, refreshed=False).planned
        for name, value in vars(promised).items():
            assert not known(value) or value == getattr(final, name), name


@pytest.mark.parametrize("type_name", [n for n, m in MODELS.items() if "timeouts" in fields(m)])
def test_a_timeout_that_is_left_out_is_not_zero(type_name):
    model = MODELS[type_name]
    timeouts = block_model(fields(model)["timeouts"])()
    config = replace(configuration(model, random.Random(0)), timeouts=timeouts)
    assert Echo(model).plan_for(None, config, refreshed=True).planned.timeouts == timeouts
