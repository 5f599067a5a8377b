terraform {
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}

data "nomad_plugin" "storage" {
  plugin_id        = "hostpath"
  wait_for_healthy = true
}

resource "nomad_csi_volume" "notes" {
  volume_id    = "notes"
  name         = "notes"
  plugin_id    = data.nomad_plugin.storage.plugin_id
  capacity_min = "1GiB"

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_job" "clock" {
  jobspec = file("${path.module}/clock.nomad.hcl")
  detach  = false

  hcl2 {
    vars = { folder = nomad_csi_volume.notes.context["path"] }
  }
}

output "deployment" {
  value = nomad_job.clock.deployment_status
}
