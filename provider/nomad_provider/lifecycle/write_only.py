"""Write-only arguments: they reach the handler, and only a version of them reaches the state."""

import json
import os
from base64 import b64decode
from hashlib import sha256
from typing import Any

from nomad_provider.diagnostics.errors import Path
from nomad_provider.lifecycle.private import Private
from nomad_provider.support import go_json
from nomad_provider.support.digests import slow_digest
from nomad_schemas.core import UNKNOWN, Field, Model, known
from nomad_schemas.core.model import M
from nomad_schemas.core.walk import arguments, rebuild, spell


def _sealed(value: Any, salt: str) -> str:
    return f"{salt}:{slow_digest(json.dumps(value, sort_keys=True), salt)}"


def _go_hash(value: Any) -> str:
    """Return the hash by which the Go provider notices that a write-only value has changed."""
    text = value if isinstance(value, str) else go_json.dumps(value or None)
    return sha256(text.encode()).hexdigest()


def _counted(config: Model) -> dict[Path, Any]:
    """Return the write-only values whose version the user leaves to us, by the version's path."""
    return {
        path: getattr(holder, field.version_of)
        for field, holder, path in arguments(config)
        if field.version_of and getattr(holder, field.name) is None
    }


def plan_versions(config: M, planned: M, private: Private) -> M:
    """Raise each unset version by one if its value is not the one that was last written."""
    counted = _counted(config)

    def version(_: Field, prior: Any, path: Path) -> Any:
        if path not in counted:
            return prior
        value, stored = counted[path], private.digests.get(spell(path), "")
        if value is None or not known(value):
            return None if value is None else UNKNOWN
        if not isinstance(prior, int):
            return 1
        if stored:
            unchanged = stored == _sealed(value, stored.partition(":")[0])
        else:
            go_hash = private.foreign.get(str(path[-1]).replace("_wo_version", "_wo_hash"))
            unchanged = bool(go_hash and json.loads(b64decode(go_hash))["hash"] == _go_hash(value))
        return prior if unchanged else prior + 1

    return rebuild(planned, version) if counted else planned


def defer_versions(config: M, planned: M) -> M:
    """Leave unset versions to apply, by when an ephemeral value may have changed."""
    counted = _counted(config)
    return rebuild(planned, lambda _, v, path: v if counted.get(path) is None else UNKNOWN)


def remember(config: Model, private: Private) -> None:
    # The Go provider's hashes are stale from here on, and unsalted.
    private.foreign = {k: v for k, v in private.foreign.items() if not k.endswith("_wo_hash")}
    private.digests = {
        spell(path): _sealed(value, os.urandom(16).hex())
        for path, value in _counted(config).items()
        if value is not None
    }


def with_values(config: M, planned: M) -> M:
    values = {path: getattr(m, f.name) for f, m, path in arguments(config) if f.write_only}
    return rebuild(planned, lambda _, value, path: values.get(path, value)) if values else planned
