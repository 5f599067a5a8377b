"""What the four CSI volume resources share."""

from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.framework.base import NAMESPACE, Prerequisite
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Imports, UpgradesState
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.resources.volumes import csi_plugin, drift, sizes
from nomad_provider.resources.volumes.csi_documents import (
    SET_ONCE,
    as_in_nomad,
    flags_of,
    has_flags,
    request_body,
)
from nomad_provider.resources.volumes.decide import LiveVolume
from nomad_provider.resources.volumes.handler import Volumes
from nomad_provider.resources.volumes.location import Location
from nomad_schemas.core import UNKNOWN, blank, fields, from_api, known, replace, replace_named
from nomad_schemas.core.model import block_model
from nomad_schemas.volumes.csi import CsiBase

C = TypeVar("C", bound=CsiBase)

_ONLY_WHEN_UNUSED = ("while volume is in use", "existing capability in use")
_ANY_JOB = Identity("job", (UNKNOWN, UNKNOWN))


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
        return sizes.upgraded(stored, *sizes.BOUNDS)

    # Reading.

    def imported(self, stub: C) -> C:
        self.memory.imported = True
        live = self.fetch(stub)
        held: C = as_in_nomad(self.model, live, mount_options=self._mount_options(live, stub))
        return held

    def from_document(self, state: C, volume: Json) -> C:
        if self.private.is_missing and getattr(state.mount_options, "mount_flags_wo_version", None):
            self.memory.sent_flags = True
        drift.remember_context(self.memory, state, volume["ExternalID"], volume["Context"] or {})
        values = self._kept_from_state(volume, state)
        if self.memory.create_index not in (None, volume["CreateIndex"]):
            # Somebody has registered it again, perhaps without its secrets. Plan to send them.
            sent = ("secrets", "secrets_wo_version")
            values |= {name: None for name in sent if getattr(state, name, None)}
        options = self._mount_options(volume, state)
        return from_api(self.model, volume, state, mount_options=options, **values)

    def _kept_from_state(self, volume: Json, state: C) -> dict[str, Any]:
        """Return what is set once, and sizes that are unset. A refresh leaves these as they are."""
        held, declared = as_in_nomad(self.model, volume), fields(self.model)
        kept = {name: getattr(state, name) for name in SET_ONCE if name in declared}
        for name, value in kept.items():
            if value and (now := getattr(held, name)) and not declared[name].same(value, now):
                self.warn(*drift.stays_as_it_is({name: now}))
        if all(getattr(state, name, "") is None for name in sizes.BOUNDS):
            kept |= dict.fromkeys(sizes.BOUNDS)
        return kept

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
        if self.memory.sent_flags and "mount_flags_wo_version" in fields(model):
            return replace_named(options, {"mount_flags_wo_version": None})
        return options

    def facts_about(self, volume: Json, planned: C) -> LiveVolume:
        return LiveVolume(
            volume,
            plugin_cannot_expand=lambda: csi_plugin.cannot_expand(self.nomad, volume["PluginID"]),
        )

    def with_same_id(self, wanted: C, leaving: Location | None) -> Json | None:
        there = Location(wanted.home, wanted.volume_id)
        return self.find_at(there) if known(list(there)) and there != leaving else None

    def with_storage(self, namespace: str, plugin_id: str, external_id: str) -> list[Json]:
        """List the volumes that have one plugin's storage."""
        listed = self.all_with("ExternalID", external_id, namespace)
        return [volume for volume in listed if volume["PluginID"] == plugin_id]

    # Planning.

    def plan(self, change: Change[C]) -> None:
        configured = getattr(change.config, "context", None)
        if configured not in (None, {}):
            self.memory.context, self.memory.lacks_context = None, False
        if change.prior and self.memory.lacks_context:
            change.must_write = True
            if configured is None and "context" in fields(self.model):
                change.set(context=self.memory.context)
            self.warn(
                "The volume has lost its context",
                f"{self.label(change.prior)} was registered again without it, and may fail to "
                f"mount. An update restores {', '.join(sorted(self.memory.context or ()))}.",
            )
        super().plan(change)

    # Applying.

    def send(self, plan: C, live: Json | None, until: Deadline) -> C:
        plan = replace(plan, id=plan.volume_id)
        try:
            self._put(plan, live, until)
        except NomadError as error:
            if not error.says(*_ONLY_WHEN_UNUSED):
                raise
            verb = "given other mount_options or lose the capability in use"
            self._put(plan, self.wait_until_unused(plan, until, verb), until)
        self.memory.imported, self.memory.sent_flags = False, any(flags_of(plan) or ())
        self.memory.context, self.memory.lacks_context = None, False
        return plan

    def _put(self, plan: C, live: Json | None, until: Deadline) -> None:
        if live and drift.is_part_of(live["Context"], self.memory.context):
            live = live | {"Context": self.memory.context}

        def put() -> None:
            self.nomad.put(
                self.endpoint,
                plan.id,
                namespace=plan.home,
                body={"Volumes": [request_body(plan, live)]},
                seconds=max(until.remaining, 1),  # Nomad answers when the plugin is done
                landed=None if live else lambda: self.find(plan),
            )

        csi_plugin.when_ready(self.nomad, plan.plugin_id, until, put)

    def deregister(self, state: C, *, force: bool = False) -> None:
        self.nomad.delete("/v1/volume/csi/{}", state.id, namespace=state.home, force=force)
