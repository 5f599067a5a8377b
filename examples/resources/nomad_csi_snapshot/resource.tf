resource "nomad_csi_snapshot" "before_upgrade" {
  volume_id = "orders"
  name      = "orders-before-upgrade"
}

# Give this to a nomad_csi_volume as snapshot_id to restore the data.
output "snapshot_id" {
  value = nomad_csi_snapshot.before_upgrade.id
}
