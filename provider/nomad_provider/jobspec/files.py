"""What a job read from disk."""

from typing import Any

Record = list[Any]


def files_changed(files: Record) -> bool:
    return bool(files)
