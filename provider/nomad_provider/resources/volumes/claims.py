"""Who is using a volume, and waiting until nobody is."""

from collections.abc import Iterable

from nomad_provider.client import Deadline, Json
from nomad_provider.diagnostics.errors import ProviderError

#: A job that the same run stops gets this long to show it.
_SECONDS_TO_BEGIN_STOPPING = 10


class StillClaimedError(ProviderError):
    """The time ran out, although every holder had been told to stop."""


def in_use(volume: Json) -> bool:
    # A purged job's claim on a CSI volume stands, although `Allocations` is empty.
    return any(volume.get(key) for key in ("ReadAllocs", "WriteAllocs", "Allocations"))


def holders(volume: Json) -> str:
    return _jobs(volume.get("Allocations") or ())


def _jobs(allocations: Iterable[Json]) -> str:
    names = sorted({f'job "{allocation["JobID"]}"' for allocation in allocations})
    return " and ".join(names) or "a job that has been purged"


def has_ended(allocation: Json) -> bool:
    return allocation["ClientStatus"] in ("complete", "failed", "lost")


def _is_staying(allocation: Json) -> bool:
    return allocation["DesiredStatus"] == "run" and not has_ended(allocation)


def mounts_per_alloc(allocation: Json, name: str) -> bool:
    """Tell whether an allocation asks for a host volume as `SOURCE[INDEX]`."""
    groups = (g for g in allocation["Job"]["TaskGroups"] if g["Name"] == allocation["TaskGroup"])
    requests = [request for group in groups for request in (group["Volumes"] or {}).values()]
    suffix = "[" + allocation["Name"].rpartition("[")[2]
    return any(
        r["Type"] == "host" and r["PerAlloc"] and r["Source"] + suffix == name for r in requests
    )


def first_unused(looks: Iterable[Json], until: Deadline, verb: str) -> Json:
    """Return the volume once it is unused. Only holders that are stopping are waited for."""
    grace = Deadline(min(_SECONDS_TO_BEGIN_STOPPING, until.remaining))
    for volume in looks:
        if not in_use(volume):
            return volume
        staying = list(filter(_is_staying, volume.get("Allocations") or ()))
        if staying and not (grace.remaining and until.remaining):
            raise ProviderError(
                "The volume is in use",
                f'Volume "{volume["ID"]}" cannot be {verb} while {_jobs(staying)} uses it. It is '
                "untouched. Stop the job, or take the volume out of it, and apply again.",
            )
    raise StillClaimedError(
        "The volume is still in use",
        f'Volume "{volume["ID"]}" cannot be {verb}: {holders(volume)} is stopping, but has not '
        f"released it within {until.seconds:g} s. It is untouched. Apply again later, or raise "
        "the limit in the timeouts block.",
    )
