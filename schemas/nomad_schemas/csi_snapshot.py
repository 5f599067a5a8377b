from collections.abc import Mapping

from nomad_schemas.core import UNMAPPED, Duration, Model, attr, block, length, output
from nomad_schemas.core.meanings import Namespace

CREATE_LIMIT = "10m"


def _fit_a_header(secrets: Mapping[str, str | None]) -> None:
    """Nomad takes the secrets of a delete as `a=1,b=2`, with no way to escape."""
    for key, value in secrets.items():
        pair = f"{key}={value}"
        if "=" in key or "," in pair or not (pair.isascii() and pair.isprintable()):
            raise ValueError('must be printable ASCII without commas, and without "=" in a key')


class SnapshotTimeouts(Model):
    create: Duration | None = attr(
        f"How long to wait until the snapshot is ready. The default is `{CREATE_LIMIT}`.",
        default=None,
    )


class CsiSnapshot(Model, identity=("id", "plugin_id")):
    """A snapshot of a CSI volume, from which new volumes can be made.

    Destroying or replacing it deletes the snapshot's data. It outlives its volume. A new `name`
    replaces it, which is how snapshots are rotated. Any other edit that needs a new snapshot fails
    the plan, unless `name` changes too. If `name` is unknown in the plan, the plan shows an update.
    Should the name turn out to differ, that takes the new snapshot and then deletes the old.

    A create fails if the snapshot is not ready in time, and leaves it tainted. Under
    `create_before_destroy`, `-replace` with the same name takes no new snapshot, since the storage
    system returns the one that it has.

    Only the storage system records snapshots. If the plugin cannot list them, one that was
    deleted outside Terraform goes unnoticed, and an import cannot be checked. The first apply
    after an import only records the arguments.
    """

    id: str = output("The storage system's ID, which a volume takes as `snapshot_id`.")
    volume_id: str = attr("Nomad's ID of the volume to copy.", api="SourceVolumeID", replace=True)
    namespace: Namespace = attr(
        "The volume's namespace.", default="default", api=UNMAPPED, replace=True
    )
    name: str = attr(
        "Its name in the storage system, where it must be unique.",
        replace=True,
        check=length(1, 128),
    )
    parameters: dict[str, str] | None = attr("Options for the plugin.", default=None, replace=True)
    secrets: dict[str, str] | None = attr(
        "Credentials for the plugin. Only the create also gets the volume's own secrets.",
        default=None,
        check=_fit_a_header,
        local=True,
        sensitive=True,
    )
    deletion_protection: bool = attr(
        "Fails every plan that would destroy or replace the snapshot. To lift it, apply `false` "
        "first.",
        default=False,
        local=True,
    )
    plugin_id: str = output("The plugin that manages it.", stable=True)
    external_volume_id: str = output(
        "The storage system's ID of the volume.", api="ExternalSourceVolumeID", stable=True
    )
    size_bytes: int = output("Its size, or 0 if the plugin does not say.", stable=True)
    create_time: int = output("When it was taken, in seconds since 1970.", stable=True)
    ready: bool = output("Whether a volume can be made from it.", api="IsReady", stable=True)
    timeouts: SnapshotTimeouts | None = block("Time limits.", default=None, local=True, single=True)
