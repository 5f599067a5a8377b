"""What the provider can find out about the Terraform command that launched it.

The protocol tells a provider neither whether a call belongs to the plan or to the apply, nor when
the apply began.
"""

import os
from contextlib import suppress
from functools import cache

from nomad_provider.host import host

# A process's start is known only to the tick, and no apply can write a file as early as this.
_SECONDS_OF_DOUBT = 0.05
# Terraform launches the provider for the apply while other resources already set out.
_SECONDS_OF_HEAD_START = 0.5


@cache
def _arguments() -> list[str]:
    with suppress(OSError):
        return host.arguments_of(os.getppid())[1:]
    return []


def is_apply() -> bool:
    """Tell whether this is surely `terraform apply`, which may still be making its plan."""
    return "apply" in _arguments()


def may_apply_saved_plan() -> bool:
    return not _arguments() or (is_apply() and os.path.isfile(_arguments()[-1]))


@cache
def saved_plan() -> bytes:
    """Return the changes of the plan file that is being applied, undecoded. Empty if unknown."""
    from zipfile import BadZipFile, ZipFile

    with suppress(OSError, KeyError, BadZipFile):  # OpenTofu can encrypt a plan
        if is_apply():
            with ZipFile(_arguments()[-1]) as plan:
                return plan.read("tfplan")
    return b""


def apply_began(*, made_the_plan: bool) -> float | None:
    """Return the time since which nobody can have been reviewing the plan, if that is known."""
    if "TF_PLUGIN_MAGIC_COOKIE" not in os.environ:  # the CLI has attached, and is not the parent
        return None
    unattended = any(
        a.lstrip("-") in ("auto-approve", "auto-approve=true", "test") for a in _arguments()
    )
    with suppress(OSError, ValueError):
        if made_the_plan and not unattended:
            return host.start_time(os.getpid()) - _SECONDS_OF_HEAD_START
        return host.start_time(os.getppid()) + _SECONDS_OF_DOUBT
    return None
