"""What the four CSI volume resources share."""

from collections.abc import Hashable
from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.volumes import claims, csi_plugin, sizes
from nomad_provider.resources._shared.volumes.csi_documents import (
    SET_ONCE,
    as_held,
    flags_of,
    has_flags,
    request_body,
)
from nomad_provider.resources._shared.volumes.guarded import GuardedVolumes
from nomad_schemas.core import UNKNOWN, blank, fields, from_api, known, replace
from nomad_schemas.core.model import block_model
from nomad_schemas.core.units import format_size
from nomad_schemas.volumes.csi import CsiBase

C = TypeVar("C", bound=CsiBase)

# What is remembered between runs.
_IMPORTED, _SENT_FLAGS = "imported", "sent_flags"
_ONLY_WHEN_UNUSED = ("while volume is in use", "existing capability in use")


class CsiVolumes(GuardedVolumes[C]):
    kind = "csi"
    fixed = ("name", "parameters")
    #: The path of the create or register call.
    endpoint: str

    def slot(self, volume: C) -> Hashable:
        return (volume.plugin_id, volume.name)  # to a plugin, one name is one volume

    def whereabouts(self, volume: C) -> tuple[str, ...]:
        return (volume.volume_id, volume.home)

    def validate(self, config: C) -> None:
        sizes.check_bounds(config)

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return sizes.unrounded(stored, *sizes.BOUNDS)

    # Reading.

    def imported(self, stub: C) -> C:
        self.private.memory[_IMPORTED] = True
        live = self.fetch(stub)
        held: C = as_held(self.model, live, mount_options=self._mount_options(live, stub))
        return held

    def convert(self, volume: Json, state: C) -> C:
        """Leave what is set once as it is: drift there would plan the loss of the data."""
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
        if self.private.memory.get(_SENT_FLAGS) and "mount_flags_wo_version" in fields(model):
            return replace(options, mount_flags_wo_version=None)
        return options

    # Planning.

    def settle(self, change: Change[C], prior: C) -> None:
        left_out: list[str] = [
            name
            for name in ("parameters", "snapshot_id", "clone_id", "context")
            if name in fields(self.model) and getattr(change.config, name) in (None, "", {})
        ]
        if "capacity_min" in fields(self.model):
            left_out += self._settle_sizes(change)
        for name in filter(change.differs, left_out):
            if getattr(change.config, name) is not None:
                self.warn(f"Nomad cannot clear {name}", "The volume keeps its value.", (name,))
            change.keep(name)

    def _settle_sizes(self, change: Change[C]) -> tuple[str, ...]:
        """Return the bounds if neither is set: Nomad then keeps its old request."""
        sizes.forgive_float_error(change, *sizes.BOUNDS)
        bounds = {name: getattr(change.config, name) for name in sizes.BOUNDS}
        if any(sizes.requested(change.config, name) for name in bounds):
            return ()
        if known(bounds):
            return sizes.BOUNDS
        change.set(**{name: UNKNOWN for name, value in bounds.items() if value is None})
        return ()

    def moot(self, change: Change[C], live: Json | None) -> set[str]:
        declared = fields(self.model)
        names = [name for name in SET_ONCE if name in declared and change.differs(name)]
        held = as_held(self.model, live) if live else None
        return {
            name
            for name in names
            if declared[name].same(getattr(change.planned, name), None)
            or held is None
            or declared[name].same(getattr(change.planned, name), getattr(held, name))
        }

    def obstacles(self, change: Change[C], live: Json) -> dict[str, str]:
        found, resized = sizes.shrinking(change, live["Capacity"]), sizes.resized(change)
        grows = resized and sizes.requested(change.planned, "capacity_min") > live["Capacity"]
        if grows and csi_plugin.cannot_expand(self.nomad, live["PluginID"]):
            found[resized[0]] = f'the plugin "{live["PluginID"]}" cannot expand volumes'
        if not claims.in_use(live) and _drops_mode(change.planned, live):
            found["capability" if change.differs("capability") else "access_mode"] = (
                f"Nomad has pinned {live['AccessMode']} with {live['AttachmentMode']}, so that "
                "capability must stay; others can be added"
            )
        return found

    def review(self, change: Change[C], live: Json) -> None:
        self._guard_hidden_values(change, live)
        blocked = ["mount_options"] if change.differs("mount_options") else []
        blocked += ["capability"] if _drops_mode(change.planned, live) else []
        if blocked and claims.in_use(live):
            self.warn(
                "The volume is in use",
                f"Nomad refuses this change of {' and '.join(blocked)} while "
                f"{claims.holders(live)} uses the volume. Stop the job first, or the apply will "
                "fail. Mount options that equal those in Nomad are accepted.",
                (blocked[0],),
            )
        least = sizes.requested(change.planned, "capacity_min")
        if 0 < least < min(live["Capacity"], live["RequestedCapacityMin"]):
            self.warn(
                "The volume will not shrink",
                f"Nomad stores the lower capacity_min, and the size stays at "
                f"{format_size(live['Capacity'])}.",
                ("capacity_min",),
            )

    def _guard_hidden_values(self, change: Change[C], live: Json) -> None:
        """Every write replaces the secrets and mount flags, which Nomad never returns."""
        prior, config = change.prior, change.config
        options = prior.mount_options if prior else None
        ours = options and (options.mount_flags or getattr(options, "mount_flags_wo_version", None))
        if has_flags(live) and not ours and flags_of(config) is None:
            raise ProviderError(
                "The update would erase the volume's mount flags",
                f'Volume "{live["ID"]}" has mount flags that Nomad does not reveal, and every '
                "write replaces them. Put them in mount_options, or set mount_flags = [] there to "
                "drop them.",
                ("mount_options",),
            )
        if (prior is None or self.private.memory.get(_IMPORTED)) and config.credentials is None:
            self.warn(
                "The update erases any secrets that the volume has",
                f'Nomad does not reveal whether volume "{live["ID"]}" has secrets, and every write '
                "replaces them. If it has any, put them in the configuration before you apply.",
            )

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
        self.private.memory = {_SENT_FLAGS: True} if any(flags_of(plan) or ()) else {}
        return plan

    def _put(self, plan: C, live: Json | None, until: Deadline) -> None:
        def put() -> None:
            self.nomad.put(
                self.endpoint,
                plan.id,
                namespace=plan.home,
                body={"Volumes": [request_body(plan, live)]},
                seconds=max(until.remaining, 1),  # Nomad answers when the plugin is done
                landed=None if live else lambda: self.find(plan.home, plan.id),
            )

        csi_plugin.when_ready(self.nomad, plan.plugin_id, until, put)

    def deregister(self, state: C, *, force: bool = False) -> None:
        self.nomad.delete("/v1/volume/csi/{}", state.id, namespace=state.home, force=force)


def _drops_mode(planned: CsiBase, live: Json) -> bool:
    """Tell whether the mode that Nomad holds for a claim is missing from the capabilities."""
    mode = (live["AccessMode"], live["AttachmentMode"])
    if not any(mode) or not known(planned.capabilities):
        return False
    return mode not in [(c.access_mode, c.attachment_mode) for c in planned.capabilities]
