"""Invoking actions, and reading what they said."""

import os
import signal

from acceptance.support import Expression
from tools.dev_agent import wait_for


def declare(terraform, type_name, label="this", **config):
    """Return the action's address."""
    terraform.declare("action", type_name, label, config=config)
    return f"action.{type_name}.{label}"


def invoke(terraform, type_name, **config):
    return terraform.try_apply(f"-invoke={declare(terraform, type_name, **config)}")


def trigger(terraform, *addresses):
    """Have the next apply invoke all these actions, side by side, which saves commands."""
    for index, address in enumerate(addresses):
        triggered = {"events": ["after_create", "after_update"], "actions": [address]}
        terraform.declare(
            "resource",
            "terraform_data",
            f"trigger_{index}",
            input=Expression("timestamp()"),
            lifecycle={"action_trigger": triggered},
        )


def progress(run):
    return "\n".join(e["hook"]["message"] for e in run.events if e["type"] == "action_progress")


def interrupt(terraform, once, *flags):
    """Press Ctrl-C in an apply, once a condition holds."""
    process = terraform.start("apply", "-json", "-auto-approve", *flags)
    wait_for(lambda: once() or process.poll() is not None, "the wait")
    os.killpg(process.pid, signal.SIGINT)
    return terraform.finish(process)
