"""The types that the walk edits: their arguments, and their objects as seen and edited by hand."""

from acceptance.walk.kinds import drains, objects, volumes, work

KINDS = {
    "job": objects.Jobs,
    "namespace": objects.Namespaces,
    "pool": objects.NodePools,
    "policy": objects.Policies,
    "role": objects.Roles,
    "method": objects.AuthMethods,
    "variable": objects.Variables,
    "secret": objects.Secrets,
    "csi": volumes.CsiVolumes,
    "csi-registration": volumes.CsiRegistrations,
    "host": volumes.HostVolumes,
    "host-registration": volumes.HostRegistrations,
    "snapshot": volumes.Snapshots,
    "migration": work.Migrations,
    "release": work.Releases,
    "dispatch": work.Dispatches,
    "drain": drains.Drains,
    "last-drain": drains.DrainsOnDestroy,
}
#: They share the spare node, so a walk has at most one of them.
DRAINS = ("drain", "last-drain")
