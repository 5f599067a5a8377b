# Without this block, a module gets hashicorp/nomad.
terraform {
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}

variable "name" { type = string }
variable "env" { type = map(string) }

locals {
  jobspec = file("${path.module}/service.nomad.hcl")
  # Values are strings, so a map or a list goes as JSON.
  vars = { name = var.name, env = jsonencode(var.env) }
}

resource "nomad_job" "this" {
  jobspec = local.jobspec
  detach  = false

  hcl2 { vars = local.vars }
}
