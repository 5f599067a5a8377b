"""What Terraform's states manage. A state holds secrets, so no message may quote one."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nomad_provider.commands.export.hcl import quoted
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.listing import Entry
from nomad_provider.support.encodings import why_not_utf8
from nomad_schemas.core import Model, blank, fields
from nomad_schemas.node_meta import NodeMeta

STANDARD_INPUT = "-"
_STATE_FORMAT = 4
_PULL = "Give it the output of `terraform state pull` or `tofu state pull`."


class Instance(NamedTuple):
    type_name: str
    identity: Identity
    #: The attributes that are plain text, and the keys of a node's metadata.
    stub: Model
    #: The address of its `resource` block in the root module. Empty in any other module.
    block: str
    #: How the root module refers to it. Empty if it cannot.
    address: str


class States:
    def __init__(self, states: Sequence[Sequence[Instance]] = ()) -> None:
        self._states = states
        self._instances = [instance for state in states for instance in state]
        self._identities = {instance.identity for instance in self._instances}
        self.root_blocks = {instance.block for instance in self._instances if instance.block}

    def manages(self, entry: Entry) -> bool:
        """Types of one kind share their objects, as a CSI volume and its registration do."""
        if not self._identities:
            return False
        values = (entry.key, entry.namespace) if entry.namespace else (entry.key,)
        return Identity(catalog.find(Resource, entry.type_name).kind, values) in self._identities

    def metadata_keys(self) -> set[tuple[str, str]]:
        """Return each managed key with its node's ID. Several resources may share a node."""
        stubs = (each.stub for each in self._instances if isinstance(each.stub, NodeMeta))
        return {(stub.node_id, key) for stub in stubs for key in stub.meta}

    def instances_of(self, blocks: Collection[str]) -> list[Instance]:
        """Return the instances of these root blocks, but not of one that the states disagree on.

        Several root modules may have a block of one name, and no state says whose it is.
        """
        versions: dict[str, set[frozenset[tuple[str, Identity]]]] = defaultdict(set)
        for state in self._states:
            by_block = defaultdict(set)
            for instance in state:
                by_block[instance.block].add((instance.address, instance.identity))
            for block, instances in by_block.items():
                versions[block].add(frozenset(instances))
        certain = {block for block in blocks if len(versions[block]) == 1}
        return [each for each in self._instances if each.address and each.block in certain]


def read_states(files: Sequence[str]) -> States:
    return States([instances_in(*_read(file)) for file in files])


def _read(file: str) -> tuple[bytes, str]:
    if file == STANDARD_INPUT:
        return sys.stdin.buffer.read(), "standard input"
    try:
        return Path(os.path.expanduser(file)).read_bytes(), file
    except OSError as error:
        raise ProviderError(f"Cannot read the state in {file}", f"{error.strerror}.") from None


def instances_in(content: bytes, origin: str) -> list[Instance]:
    summary = f"Cannot read the state in {origin}"
    if not content.strip():
        # It could also mean "no state yet", but then a failed pull would count as managing nothing.
        detail = "It is empty. Check that `terraform state pull` works, and prints a state."
        raise ProviderError(summary, detail)
    try:
        state = json.loads(content)
        if "encrypted_data" in state:
            raise ProviderError(summary, f"It is encrypted. {_PULL}")
        if state["version"] != _STATE_FORMAT:
            raise ProviderError(summary, f"Its format is not version {_STATE_FORMAT}. {_PULL}")
        types = catalog.everything(Resource)
        return [
            instance
            for resource in state["resources"] or ()
            if resource["mode"] == "managed" and resource["type"] in types
            for instance in _instances(types[resource["type"]], resource)
        ]
    except UnicodeDecodeError:
        raise ProviderError(summary, f"It cannot be decoded: {why_not_utf8(content)}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ProviderError(summary, f"It is not a whole Terraform state. {_PULL}") from None


def _instances(handler: type[Resource[Any]], resource: dict[str, Any]) -> Iterator[Instance]:
    block = "" if resource.get("module") else f"{resource['type']}.{resource['name']}"
    for instance in resource["instances"]:
        stub = _stub(handler.model, instance["attributes"])
        is_current = block and "deposed" not in instance
        address = block + _index(instance.get("index_key")) if is_current else ""
        identity = named_by(handler.kind, stub, *handler.model.identity)
        yield Instance(handler.type_name, identity, stub, block, address)


def _stub(model: type[Model], attributes: dict[str, Any]) -> Model:
    """Text attributes have one shape in every release of both providers. Blocks do not."""
    values: dict[str, Any] = {
        name: attributes[field.wire_name]
        for name, field in fields(model).items()
        if isinstance(attributes.get(field.wire_name), str) and not field.secret
    }
    if model is NodeMeta:
        values["meta"] = dict.fromkeys(attributes["meta"] or (), "")
    return blank(model, **values)


def _index(key: int | str | None) -> str:
    if key is None:
        return ""
    return f"[{quoted(key) if isinstance(key, str) else int(key)}]"
