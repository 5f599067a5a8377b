resource "nomad_external_volume" "uploads" {
  volume_id    = "uploads"
  name         = "uploads"
  plugin_id    = "hostpath"
  capacity_min = "10GiB"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
