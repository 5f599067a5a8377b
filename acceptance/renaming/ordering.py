"""Fixing what Terraform leaves to chance: which values are unknown, and which step comes last."""

import uuid

from acceptance.support import Expression
from tools.dev_agent import wait_for

CREATE_FIRST = {"create_before_destroy": True}
SOURCE = "terraform_data.late_source"


def unknown(terraform, value):
    """Like `late`, from a resource with a fixed address, which the next apply replaces."""
    terraform.declare(
        "resource", *SOURCE.split("."), input=value, triggers_replace=uuid.uuid4().hex
    )
    return Expression(f"{SOURCE}.output")


def delete_last(terraform, addresses):
    """Call this with the old addresses, and an apply later with the new ones.

    A dependent that is replaced under create_before_destroy puts the creates before the deletes.
    """
    terraform.declare(
        "resource",
        "terraform_data",
        "late_dependent",
        triggers_replace=list(addresses),
        depends_on=list(addresses),
        lifecycle=CREATE_FIRST,
    )


class Pause:
    """A resource whose create lasts until the test ends it."""

    address = "terraform_data.late_pause"

    def __init__(self, terraform, **meta_arguments):
        self.folder = terraform.folder
        command = "touch paused; until [ -e resumed ]; do sleep 0.05; done"
        terraform.declare(
            "resource",
            *self.address.split("."),
            provisioner={"local-exec": {"command": command}},
            **meta_arguments,
        )

    def wait_until_reached(self):
        wait_for((self.folder / "paused").exists, "the apply to pause")

    def resume(self):
        (self.folder / "resumed").touch()


def move(terraform, moves):
    blocks = (f"moved {{\n from = {old}\n to = {new}\n}}\n" for old, new in moves.items())
    terraform.write("".join(blocks), "moved.tf")


def delete_first(terraform):
    """Return a `depends_on` for the old resources, and an apply later one for the new.

    The old ones must go before what they depend on is replaced, and the new ones come after.
    """
    terraform.declare(
        "resource", "terraform_data", "late_dependency", triggers_replace=uuid.uuid4().hex
    )
    return ["terraform_data.late_dependency"]
