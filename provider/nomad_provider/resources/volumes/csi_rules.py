"""What Nomad makes of edits to a CSI volume."""

from typing import TypeVar

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.volumes import claims, sizes
from nomad_provider.resources.volumes.csi_documents import (
    SET_ONCE,
    as_held,
    flags_of,
    has_flags,
)
from nomad_provider.resources.volumes.decide import Live, Rules
from nomad_schemas.core import UNKNOWN, fields, known
from nomad_schemas.core.units import format_size
from nomad_schemas.volumes.csi import Created, CsiBase, LegacyRegistration, Registered

C = TypeVar("C", bound=CsiBase)
Cr = TypeVar("Cr", bound=Created)
R = TypeVar("R", bound=Registered)

#: The top-level arguments in which `nomad_volume` can spell its one capability.
MODES = ("access_mode", "attachment_mode")


class CsiRules(Rules[C]):
    fixed = ("name", "parameters")

    def keep_as_nomad_would(self, change: Change[C]) -> list[Notice]:
        config, declared = change.config, fields(type(change.config))
        left_out: list[str] = [
            name
            for name in ("parameters", "snapshot_id", "clone_id", "context")
            if name in declared and getattr(config, name) in (None, "", {})
        ]
        if "capacity_min" in declared:
            left_out += _unset_bounds(change)
        kept = list(filter(change.differs, left_out))
        change.keep(*kept)
        return [
            Notice(f"Nomad cannot clear {name}", "The volume keeps its value.", (name,))
            for name in kept
            if getattr(config, name) is not None
        ]

    def ignored_arguments(self, change: Change[C], live: Live | None) -> set[str]:
        model = type(change.config)
        declared = fields(model)
        names = [name for name in SET_ONCE if name in declared and change.differs(name)]
        held = as_held(model, live.volume) if live else None
        return {
            name
            for name in names
            if declared[name].same(getattr(change.planned, name), None)
            or held is None
            or declared[name].same(getattr(change.planned, name), getattr(held, name))
        }

    def obstacles(self, change: Change[C], live: Live) -> dict[str, str]:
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

    def review(self, change: Change[C], live: Live) -> list[Notice | ProviderError]:
        volume, findings = live.volume, _hidden_values(change, live)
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
    def owns_data(self, volume: Cr) -> bool:
        return True


class RegisteredRules(CsiRules[R]):
    def stays_registered(self, volume: R) -> bool:
        return volume.deregister_on_destroy is False

    def review(self, change: Change[R], live: Live) -> list[Notice | ProviderError]:
        findings, context = super().review(change, live), change.config.context
        held = live.volume["Context"] or {}
        if known(context) and context and (lost := held.keys() - context.keys()):
            detail = (
                f"Nomad replaces the context as a whole, which drops {', '.join(sorted(lost))}. "
                "The plugin may need them to mount the volume. Add them, or leave context out."
            )
            findings.append(Notice("The volume's context loses entries", detail, ("context",)))
        return findings


class LegacyRules(RegisteredRules[LegacyRegistration]):
    def ignored_arguments(self, change: Change[LegacyRegistration], live: Live | None) -> set[str]:
        same = fields(LegacyRegistration)["capability"].same
        respelt = change.prior and same(change.prior.capabilities, change.planned.capabilities)
        return super().ignored_arguments(change, live) | (
            {"capability", *MODES} if respelt else set()
        )


def _spelt_at_top_level(change: Change[C]) -> bool:
    return isinstance(change.config, LegacyRegistration) and not change.differs("capability")


def _unset_bounds(change: Change[C]) -> tuple[str, ...]:
    """Return the bounds if neither is set: Nomad then keeps its old request."""
    sizes.forgive_float_error(change, *sizes.BOUNDS)
    bounds = {name: getattr(change.config, name) for name in sizes.BOUNDS}
    if any(sizes.requested(change.config, name) for name in bounds):
        return ()
    if known(bounds):
        return sizes.BOUNDS
    change.set(**{name: UNKNOWN for name, value in bounds.items() if value is None})
    return ()


def _hidden_values(change: Change[C], live: Live) -> list[Notice | ProviderError]:
    """Every write replaces the secrets and mount flags, which Nomad never returns."""
    prior, config, volume_id = change.prior, change.config, live.volume["ID"]
    options = prior.mount_options if prior else None
    ours = options and (options.mount_flags or getattr(options, "mount_flags_wo_version", None))
    if has_flags(live.volume) and not ours and flags_of(config) is None:
        detail = (
            f'Volume "{volume_id}" has mount flags that Nomad does not reveal, and every write '
            "replaces them. Put them in mount_options, or set mount_flags = [] there to drop them."
        )
        summary = "The update would erase the volume's mount flags"
        return [ProviderError(summary, detail, ("mount_options",))]
    if (prior is None or live.imported) and config.credentials is None:
        detail = (
            f'Nomad does not reveal whether volume "{volume_id}" has secrets, and every write '
            "replaces them. If it has any, put them in the configuration before you apply."
        )
        return [Notice("The update erases any secrets that the volume has", detail)]
    return []


def _drops_mode(planned: CsiBase, volume: Json) -> bool:
    """Tell whether the mode that Nomad holds for a claim is missing from the capabilities."""
    mode = (volume["AccessMode"], volume["AttachmentMode"])
    if not any(mode) or not known(planned.capabilities):
        return False
    return mode not in [(c.access_mode, c.attachment_mode) for c in planned.capabilities]
