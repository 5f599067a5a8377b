variable "node_id" {
  type = string
}

variable "media_path" {
  description = "A directory that exists on that node."
  type        = string
}

resource "nomad_dynamic_host_volume_registration" "media" {
  name      = "media"
  node_id   = var.node_id
  host_path = var.media_path
  capacity  = "500GB"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}
