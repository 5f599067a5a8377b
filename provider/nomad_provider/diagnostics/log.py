"""Log lines for `TF_LOG`. Terraform reads them from standard error, as JSON."""

import json
import os
import sys

_LEVELS = ("trace", "debug", "info", "warn", "error", "off")


def _threshold() -> int:
    names = ("TF_LOG_PROVIDER_NOMAD", "TF_LOG_PROVIDER", "TF_LOG")
    level = next(filter(None, map(os.environ.get, names)), "off").lower()
    return _LEVELS.index(level) if level in _LEVELS else 0  # as in Terraform, the rest mean trace


_THRESHOLD = _threshold()


def log(level: str, message: str, **facts: str | float) -> None:
    """Write a line. Pass names, paths and counts: never a body, a header or a value."""
    if _LEVELS.index(level) >= _THRESHOLD:
        line = {"@level": level, "@module": "nomad", "@message": message, **facts}
        sys.stderr.write(json.dumps(line) + "\n")
        sys.stderr.flush()
