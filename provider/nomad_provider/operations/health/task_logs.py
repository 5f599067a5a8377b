"""Where to read why a task failed, and the end of its log."""

import re

from nomad_provider.client import RequestError
from nomad_provider.host import host
from nomad_provider.operations.address import Address
from nomad_provider.operations.health.causes import TroubledTask, of_task, without_credentials

_BYTES_READ = 8192
_LINES_SHOWN = 20
# Colours, and whatever else would steer the user's terminal.
_CONTROLS = r"\x1b\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def explain(address: Address, tasks: list[TroubledTask]) -> list[str]:
    """Say what went wrong with each task, and where its log is."""
    lines = [line for task in tasks for line in (of_task(task), command(address, task))]
    if address.nomad.settings.config.show_task_logs:
        lines += (tail(address, task) for task in tasks if task.has_run)
    return lines


def command(address: Address, task: TroubledTask) -> str:
    """Return it indented, which keeps Terraform from wrapping it."""
    region = address.nomad.settings.config.region or address.region
    flags = [f"-namespace={address.namespace}", *([f"-region={region}"] if region else [])]
    if task.has_run:
        words = ["logs", *flags, "-stderr", task.allocation["ID"], task.name]
    else:
        words = ["status", *flags, task.allocation["ID"]]
    return f"  To see why, run: nomad alloc {host.command_line(*words)}"


def tail(address: Address, task: TroubledTask) -> str:
    subject = f'stderr of task "{task.name}" (allocation {task.allocation["ID"][:8]})'
    try:
        text: str = address.nomad.get(
            "/v1/client/fs/logs/{}",
            task.allocation["ID"],
            task=task.name,
            type="stderr",
            plain=True,
            origin="end",
            offset=_BYTES_READ,
            **address.scope,
        )
    except RequestError as error:  # it must not hide the failure itself
        return f"The {subject} could not be read. {error.detail}"
    lines = last_lines(text)
    return "\n  ".join([f"The {subject} ends:", *lines]) if lines else f"The {subject} is empty."


def last_lines(text: str) -> list[str]:
    lines = without_credentials(re.sub(_CONTROLS, "", text)).rstrip().splitlines()
    # The first may have lost its start, and half a secret would not be masked.
    is_cut = len(text.encode()) >= _BYTES_READ
    return lines[is_cut:][-_LINES_SHOWN:]
