# A shop: its namespace, a CSI plugin, a protected volume, a migration and a service.
# One apply brings them up in order. To take them down, first apply with protect = false.

terraform {
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}

variable "plugin_command" {
  description = "The program and arguments of a CSI plugin that keeps each volume in a folder."
  type        = list(string)
}

variable "schema_version" {
  description = "Raising it runs the migration once more, and then updates the service."
  default     = 1
}

variable "protect" {
  default = true
}

resource "nomad_namespace" "shop" {
  name = "shop"
}

resource "nomad_job" "plugin" {
  jobspec   = file("${path.module}/plugin.nomad.hcl")
  namespace = nomad_namespace.shop.name
  detach    = false

  hcl2 {
    vars = { command = jsonencode(var.plugin_command) }
  }
}

# Creating it waits until the plugin is healthy.
resource "nomad_csi_volume" "orders" {
  depends_on = [nomad_job.plugin]

  namespace           = nomad_namespace.shop.name
  volume_id           = "orders"
  name                = "shop-orders"
  plugin_id           = "folders"
  capacity_min        = "5GiB"
  deletion_protection = var.protect

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

locals {
  # With a driver that can mount, such as docker, pass the volume's ID for a volume block instead.
  vars = {
    data           = nomad_csi_volume.orders.context["path"]
    schema_version = var.schema_version
  }
}

resource "nomad_job" "migrate" {
  jobspec   = file("${path.module}/migrate.nomad.hcl")
  namespace = nomad_namespace.shop.name
  run_once  = true

  hcl2 {
    vars = local.vars
  }
}

resource "nomad_job" "web" {
  depends_on = [nomad_job.migrate]

  jobspec          = file("${path.module}/web.nomad.hcl")
  namespace        = nomad_namespace.shop.name
  detach           = false
  promote_canaries = true

  hcl2 {
    vars = local.vars
  }
}
