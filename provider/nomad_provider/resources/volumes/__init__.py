"""The six volume resources, which keep data safe from Terraform's replacements.

A volume is either a CSI volume or a dynamic host volume. A resource either has a plugin create it,
and then its destroy deletes the data, or only registers storage that exists.

`handler.Volumes` is the life of every type: it gathers facts, asks `decide` what to do, and does
it. Its subclasses make the requests: `csi` with `csi_created` and `csi_registered`, and `host`.

These modules ask Nomad nothing, and are tested without a cluster:

- `decide` says whether a plan leaves, updates, replaces or refuses. `refusals` has its errors.
- `csi_rules` and `host_rules` tell it what Nomad makes of each edit.
- `occupants` says whether a volume is in the way of a new one.
- `drift` tells a change made outside Terraform from an edit, so that it never costs the data.
- `claims` says who uses a volume. `sizes` and `csi_documents` convert values.
"""
