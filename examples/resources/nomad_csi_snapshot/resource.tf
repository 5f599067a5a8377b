resource "nomad_csi_snapshot" "before_upgrade" {
  volume_id = "orders"
  name      = "orders-before-upgrade"
}

resource "nomad_csi_volume" "restored" {
  volume_id   = "orders-restored"
  name        = "orders-restored"
  plugin_id   = nomad_csi_snapshot.before_upgrade.plugin_id
  snapshot_id = nomad_csi_snapshot.before_upgrade.id

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }

  # Without this, taking a new snapshot would replace the volume and delete its data.
  lifecycle {
    ignore_changes = [snapshot_id]
  }
}

output "snapshot_id" {
  value = nomad_csi_snapshot.before_upgrade.id
}
