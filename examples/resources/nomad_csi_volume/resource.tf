resource "nomad_csi_volume" "database" {
  volume_id    = "database"
  name         = "database"
  plugin_id    = "hostpath"
  capacity_min = "10GiB"
  capacity_max = "20GiB"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }

  mount_options {
    fs_type = "ext4"
  }
}
