"""What the four CSI volume resources share."""

from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.framework.base import NAMESPACE, Prerequisite
from nomad_provider.lifecycle.handlers import Imports, UpgradesState
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.lifecycle.private import Record
from nomad_provider.resources.volumes import csi_plugin, sizes
from nomad_provider.resources.volumes.api import Location
from nomad_provider.resources.volumes.csi_documents import (
    SET_ONCE,
    as_held,
    flags_of,
    has_flags,
    request_body,
)
from nomad_provider.resources.volumes.decide import Live
from nomad_provider.resources.volumes.handler import Volumes
from nomad_schemas.core import UNKNOWN, blank, fields, from_api, known, replace, replace_named
from nomad_schemas.core.model import block_model
from nomad_schemas.volumes.csi import CsiBase

C = TypeVar("C", bound=CsiBase)

_ONLY_WHEN_UNUSED = ("while volume is in use", "existing capability in use")
_ANY_JOB = Identity("job", (UNKNOWN, UNKNOWN))


class Memory(Record):
    #: Nothing has been written since the import.
    imported = False
    sent_flags = False


def storage(external_id: str) -> Identity:
    return Identity("external ID", (external_id,))


class CsiVolumes(Volumes[C], Imports[C], UpgradesState):
    kind = "CSI volume"
    api_type = "csi"
    prerequisites = {
        "namespace": NAMESPACE,
        "plugin_id": Prerequisite("CSI plugin", "/v1/plugin/csi/{}", made_by=_ANY_JOB),
    }
    #: The path of the create or register call.
    endpoint: str

    def place(self, volume: C) -> Identity:
        return named_by(self.kind, volume, "plugin_id", "name")  # one name is one plugin volume

    def validate(self, config: C) -> None:
        sizes.check_bounds(config)

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return sizes.unrounded(stored, *sizes.BOUNDS)

    # Reading.

    def imported(self, stub: C) -> C:
        self.private.memory(Memory).imported = True
        live = self.fetch(stub)
        held: C = as_held(self.model, live, mount_options=self._mount_options(live, stub))
        return held

    def from_document(self, state: C, volume: Json) -> C:
        """Leave what is set once as it is: drift there would plan the loss of the data."""
        if self.private.is_missing and getattr(state.mount_options, "mount_flags_wo_version", None):
            self.private.memory(Memory).sent_flags = True
        held, declared = as_held(self.model, volume), fields(self.model)
        stored = {name: getattr(state, name) for name in SET_ONCE if name in declared}
        for name, value in stored.items():
            if (
                value
                and getattr(held, name)
                and not declared[name].same(value, getattr(held, name))
            ):
                self.warn(
                    f"Nomad holds another value for {name}",
                    f"{self.label(state)} was made with a different {name}, which cannot be "
                    "changed in place. Put Nomad's value in the configuration.",
                )
        options = self._mount_options(volume, state)
        return from_api(self.model, volume, state, mount_options=options, **stored)

    def _mount_options(self, live: Json, state: C) -> Any:
        """Nomad shows the file system, and whether there are flags, but not which."""
        fs_type = (live.get("MountOptions") or {}).get("FSType", "")
        model = block_model(fields(self.model)["mount_options"])
        if state.mount_options is None:
            return blank(model, fs_type=fs_type) if fs_type else None
        options = replace(state.mount_options, fs_type=fs_type)
        if has_flags(live):
            return options
        if options.mount_flags:
            return replace(options, mount_flags=[])
        if self.private.memory(Memory).sent_flags and "mount_flags_wo_version" in fields(model):
            return replace_named(options, {"mount_flags_wo_version": None})
        return options

    def facts_about(self, volume: Json, planned: C) -> Live:
        return Live(
            volume,
            plugin_cannot_expand=lambda: csi_plugin.cannot_expand(self.nomad, volume["PluginID"]),
            imported=self.private.memory(Memory).imported,
        )

    def with_same_id(self, wanted: C, leaving: Location | None) -> Json | None:
        there = Location(wanted.home, wanted.volume_id)
        return self.api.find(there) if known(list(there)) and there != leaving else None

    # Applying.

    def send(self, plan: C, live: Json | None, until: Deadline) -> C:
        plan = replace(plan, id=plan.volume_id)
        if live is None:
            self.require_namespace(plan.home)
        try:
            self._put(plan, live, until)
        except NomadError as error:
            if not error.says(*_ONLY_WHEN_UNUSED):
                raise
            verb = "given other mount_options or lose the capability in use"
            self._put(plan, self.wait_until_unused(plan, until, verb), until)
        memory = self.private.memory(Memory)
        memory.imported, memory.sent_flags = False, any(flags_of(plan) or ())
        return plan

    def _put(self, plan: C, live: Json | None, until: Deadline) -> None:
        def put() -> None:
            self.nomad.put(
                self.endpoint,
                plan.id,
                namespace=plan.home,
                body={"Volumes": [request_body(plan, live)]},
                seconds=max(until.remaining, 1),  # Nomad answers when the plugin is done
                landed=None if live else lambda: self.api.find(Location(plan.home, plan.id)),
            )

        csi_plugin.when_ready(self.nomad, plan.plugin_id, until, put)

    def deregister(self, state: C, *, force: bool = False) -> None:
        self.nomad.delete("/v1/volume/csi/{}", state.id, namespace=state.home, force=force)
