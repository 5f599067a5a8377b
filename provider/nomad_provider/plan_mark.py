"""An empty file by which a plan tells its apply that the cluster was up.

Terraform plans each new object again during apply, and fails if a value that was known has become
unknown. So that second plan must wait for the cluster, although a first plan must not, and nothing
in the call tells the two apart.
"""

import hashlib
from contextlib import suppress

from nomad_provider.data_folder import data_folder


class PlanMark:
    def __init__(self, cluster: str) -> None:
        self._file = data_folder() / f"was-up-{hashlib.sha256(cluster.encode()).hexdigest()[:16]}"
        #: The process before this one left the mark. It counts for that one successor only.
        self.was_left = self._file.exists()
        self.remove()

    def leave(self) -> None:
        with suppress(OSError):  # a folder that is read-only must not fail the plan
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch()

    def remove(self) -> None:
        with suppress(OSError):
            self._file.unlink()
