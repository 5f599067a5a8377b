variable "reports_disk" {
  description = "The storage system's ID for a disk that exists."
  type        = string
}

resource "nomad_volume" "reports" {
  volume_id   = "reports"
  name        = "reports"
  plugin_id   = "hostpath"
  external_id = var.reports_disk

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
