"""What Nomad makes of edits to a CSI volume."""

from typing import ClassVar, TypeVar

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.volumes import claims, drift, sizes
from nomad_provider.resources.volumes.csi_documents import (
    SET_ONCE,
    as_in_nomad,
    flags_of,
    has_flags,
)
from nomad_provider.resources.volumes.decide import LiveVolume, VolumeRules
from nomad_schemas.core import UNKNOWN, fields, known
from nomad_schemas.core.units import format_size
from nomad_schemas.volumes.csi import (
    Created,
    CsiBase,
    ExternalVolume,
    LegacyRegistration,
    Registered,
)

C = TypeVar("C", bound=CsiBase)
Cr = TypeVar("Cr", bound=Created)
R = TypeVar("R", bound=Registered)

#: The top-level arguments in which `nomad_volume` can spell its one capability.
MODES = ("access_mode", "attachment_mode")


class CsiRules(VolumeRules[C]):
    fixed = ("name", "parameters")
    lasting_drift: ClassVar[tuple[str, ...]] = sizes.BOUNDS

    def keep_as_nomad_would(self, change: Change[C]) -> list[Notice]:
        # `snapshot_id` and `clone_id` leave the state, or the Go provider would replace the volume.
        config, declared = change.config, fields(type(change.config))
        left_out: list[str] = [
            name
            for name in ("parameters", "context")
            if name in declared and getattr(config, name) in (None, {})
            if name not in change.predicted  # as a context that is to be restored is
        ]
        if "capacity_min" in declared:
            left_out += _unset_bounds(change)
        kept = list(filter(change.differs, left_out))
        change.keep(*kept)
        if "capacity" in declared and not sizes.resized(change):
            change.keep("capacity")
        emptied = {n: getattr(change.prior, n) for n in kept if getattr(config, n) is not None}
        return [drift.stays_as_it_is(emptied)] if emptied else []

    def ignored_arguments(self, change: Change[C], live: LiveVolume | None) -> set[str]:
        model, planned = type(change.config), change.planned
        held = as_in_nomad(model, live.volume) if live else None

        def is_nothing_new(*names: str) -> bool:
            pairs = [(fields(model)[name], getattr(planned, name)) for name in names]
            if all(field.same(value, None) for field, value in pairs):
                return True
            if held is None:  # a plan without the cluster writes sizes, and replaces nothing
                return names != sizes.BOUNDS
            return all(field.same(value, getattr(held, field.name)) for field, value in pairs)

        groups = [*((name,) for name in SET_ONCE), sizes.BOUNDS]
        declared = (group for group in groups if group[0] in fields(model))
        return {name for group in declared if is_nothing_new(*group) for name in group}

    def obstacles(self, change: Change[C], live: LiveVolume) -> dict[str, str]:
        volume = live.volume
        found, resized = sizes.shrinking(change, volume["Capacity"]), sizes.resized(change)
        grows = resized and sizes.requested(change.planned, "capacity_min") > volume["Capacity"]
        if grows and live.plugin_cannot_expand():
            found[resized[0]] = f'the plugin "{volume["PluginID"]}" cannot expand volumes'
        if not claims.in_use(volume) and _drops_mode(change.planned, volume):
            found["access_mode" if _spelt_at_top_level(change) else "capability"] = (
                f"Nomad has pinned {volume['AccessMode']} with {volume['AttachmentMode']}, so that "
                "capability must stay; others can be added"
            )
        return found

    def loss(self, change: Change[C], live: LiveVolume) -> ProviderError | None:
        """Every write replaces the secrets and mount flags, which Nomad never returns."""
        prior, config, volume_id = change.prior, change.config, live.volume["ID"]
        options = prior.mount_options if prior else None
        ours = options and (options.mount_flags or getattr(options, "mount_flags_wo_version", None))
        if has_flags(live.volume) and not ours and flags_of(config) is None:
            return ProviderError(
                "The update would erase the volume's mount flags",
                f'Volume "{volume_id}" has mount flags that Nomad does not reveal, and every write '
                "replaces them. Put them in mount_options, or set mount_flags = [] there to drop "
                "them.",
                ("mount_options",),
            )
        if (prior is None or live.imported) and config.credentials is None:
            name = "secrets_wo" if hasattr(config, "secrets_wo") else "secrets"
            return ProviderError(
                "The update would erase any secrets that the volume has",
                f'Nomad does not reveal whether volume "{volume_id}" has secrets, and every write '
                f"replaces them. Put them in {name}, or set secrets = {{}} if it has none.",
                (name,),
            )
        return None

    def review(self, change: Change[C], live: LiveVolume) -> list[Notice]:
        volume, findings = live.volume, []
        blocked = ["mount_options"] if change.differs("mount_options") else []
        blocked += ["capability"] if _drops_mode(change.planned, volume) else []
        if blocked and claims.in_use(volume):
            detail = (
                f"Nomad refuses this change of {' and '.join(blocked)} while "
                f"{claims.holders(volume)} uses the volume. Stop the job first, or the apply will "
                "fail. Mount options that equal those in Nomad are accepted."
            )
            findings.append(Notice("The volume is in use", detail, (blocked[0],)))
        least = sizes.requested(change.planned, "capacity_min")
        if 0 < least < min(volume["Capacity"], volume["RequestedCapacityMin"]):
            size = format_size(volume["Capacity"])
            detail = f"Nomad stores the lower capacity_min, and the size stays at {size}."
            findings.append(Notice("The volume will not shrink", detail, ("capacity_min",)))
        return findings


class CreatedRules(CsiRules[Cr]):
    owns_data = True
    lasting_drift = ("name", "plugin_id", *sizes.BOUNDS)


class ExternalRules(CreatedRules[ExternalVolume]):
    def keep_as_nomad_would(self, change: Change[ExternalVolume]) -> list[Notice]:
        """Store sizes as they are configured. The Go provider replaces this type otherwise."""
        notices = super().keep_as_nomad_would(change)
        for name in sizes.BOUNDS:
            if getattr(change.config, name) or getattr(change.prior, name):
                change.set(**{name: getattr(change.config, name)})
        return notices


class RegisteredRules(CsiRules[R]):
    def stays_registered(self, volume: R) -> bool:
        return volume.deregister_on_destroy is False

    def loss(self, change: Change[R], live: LiveVolume) -> ProviderError | None:
        """Entries that somebody else put in the context are dropped only by permission."""
        config, held = change.config, live.volume["Context"] or {}
        replaces = live.imported and known(config.context) and config.allow_replacement is not True
        if replaces and config.context and (lost := held.keys() - config.context.keys()):
            return ProviderError(
                "The update would erase part of the volume's context",
                f"Nomad replaces the context as a whole, which drops {', '.join(sorted(lost))}. "
                "The plugin may need them to mount the volume. Add them, or leave context out, or "
                "set allow_replacement = true to drop them.",
                ("context",),
            )
        return super().loss(change, live)

    def takeover_writes(self, config: R, volume: Json) -> bool:
        return config.credentials is not None or flags_of(config) is not None


class LegacyRules(RegisteredRules[LegacyRegistration]):
    def ignored_arguments(
        self, change: Change[LegacyRegistration], live: LiveVolume | None
    ) -> set[str]:
        same = fields(LegacyRegistration)["capability"].same
        respelt = change.prior and same(change.prior.capabilities, change.planned.capabilities)
        return super().ignored_arguments(change, live) | (
            {"capability", *MODES} if respelt else set()
        )


def _spelt_at_top_level(change: Change[C]) -> bool:
    return isinstance(change.config, LegacyRegistration) and not change.differs("capability")


def _unset_bounds(change: Change[C]) -> tuple[str, ...]:
    """Return the bounds if neither is set: Nomad then keeps its old request."""
    bounds = {name: getattr(change.config, name) for name in sizes.BOUNDS}
    if any(sizes.requested(change.config, name) for name in bounds):
        return ()
    if known(bounds):
        return sizes.BOUNDS
    change.set(**{name: UNKNOWN for name, value in bounds.items() if value is None})
    return ()


def _drops_mode(planned: CsiBase, volume: Json) -> bool:
    """Tell whether the mode that Nomad holds for a claim is missing from the capabilities."""
    mode = (volume["AccessMode"], volume["AttachmentMode"])
    if not any(mode) or not known(planned.capabilities):
        return False
    return mode not in [(c.access_mode, c.attachment_mode) for c in planned.capabilities]
