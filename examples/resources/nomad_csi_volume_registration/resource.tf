variable "archive_disk" {
  description = "The storage system's ID for a disk that exists."
  type        = string
}

resource "nomad_csi_volume_registration" "archive" {
  volume_id   = "archive"
  name        = "archive"
  plugin_id   = "hostpath"
  external_id = var.archive_disk

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
