"""Doing one thing under each provider, and saying in a word or two what came of it."""

import pytest

from acceptance.switching import go_provider

NOTHING, PLAN_FAILS, APPLY_FAILS = "nothing", "the plan fails", "the apply fails"


def gives(*, go, ours):
    """Run a test under each provider, with the outcome that is `expected` of it."""
    return pytest.mark.parametrize(
        ("provider", "expected"), [("go", go), ("ours", ours)], ids=["go", "ours"]
    )


def both_give(expected):
    return gives(go=expected, ours=expected)


class Trial:
    """A workspace. It is never destroyed, as its jobs and volumes end with the agent."""

    def __init__(self, terraform, providers):
        self.terraform, self._providers = terraform, providers
        self._arguments = {}

    def run_with(self, provider):
        go_provider.install(self.terraform, self._providers[provider])

    def set(self, type_name, /, **arguments):
        """Declare the resource `this`, or change some of its arguments. None leaves one out."""
        merged = self._arguments.get(type_name, {}) | arguments
        self._arguments[type_name] = {k: v for k, v in merged.items() if v is not None}
        self.terraform.declare("resource", type_name, "this", **self._arguments[type_name])
        return self

    def rename(self, type_name):
        self.terraform.remove("resource", type_name, "this")
        self.terraform.declare("resource", type_name, "renamed", **self._arguments[type_name])
        return self

    def apply(self):
        self.terraform.try_apply().succeeded()
        return self

    def plan(self):
        return _outcome(self.terraform.try_plan())

    def attempt(self, *flags):
        return _outcome(self.terraform.try_apply(*flags))


def _outcome(run):
    if run.exit_code:
        print(run.errors)
        started = {each["hook"]["action"] for each in run.events if each["type"] == "apply_start"}
        return APPLY_FAILS if started - {"read"} else PLAN_FAILS
    return " and ".join(sorted(set(run.actions.values()))) or NOTHING
