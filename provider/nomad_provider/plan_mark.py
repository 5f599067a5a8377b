"""An empty file by which a plan tells its apply that the cluster was up.

Terraform plans each new object again during apply, and fails if a value that was known has become
unknown. So that second plan must wait for the cluster, although a first plan must not, and nothing
in the call tells the two apart.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path


class PlanMark:
    def __init__(self, cluster: str) -> None:
        name = f"nomad-was-up-{hashlib.sha256(cluster.encode()).hexdigest()[:16]}"
        self._file = Path(os.environ.get("TF_DATA_DIR") or ".terraform", name)
        #: The process before this one left the mark. It counts for that one successor only.
        self.was_left = self._file.exists()
        self.remove()

    def leave(self) -> None:
        with suppress(OSError):  # a folder that is read-only must not fail the plan
            self._file.touch()

    def remove(self) -> None:
        with suppress(OSError):
            self._file.unlink()
