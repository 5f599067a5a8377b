variable "secret" {
  default   = "first"
  ephemeral = true
}

resource "nomad_namespace" "kept" {
  name = "released"
  meta = { owner = "ops" }
}

resource "nomad_node_pool" "kept" {
  name = "released"
}

resource "nomad_acl_policy" "kept" {
  name      = "released"
  rules_hcl = "node { policy = \"read\" }"
}

resource "nomad_variable" "kept" {
  namespace        = nomad_namespace.kept.name
  path             = "released"
  items_wo         = jsonencode({ password = var.secret })
  items_wo_version = 1
}

resource "nomad_csi_volume" "kept" {
  namespace    = nomad_namespace.kept.name
  volume_id    = "created"
  name         = "released"
  plugin_id    = "hostpath"
  capacity_min = "10GB"
  secrets_wo   = { password = var.secret }

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

locals {
  jobspec = <<-EOT
    variable "name" {}
    variable "type" { default = "service" }
    variable "secret" { default = "" }

    job "released" {
      id   = var.name
      type = var.type

      group "main" {
        count = var.type == "batch" ? 1 : 0

        scaling {
          min = 0
          max = 3
        }

        task "app" {
          driver = "raw_exec"
          env    = { SECRET = var.secret }

          config {
            command = "/bin/true"
          }
        }
      }
    }
  EOT
}

resource "nomad_job" "plain" {
  jobspec          = local.jobspec
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true

  hcl2 {
    vars = { name = "plain" }
  }
}

resource "nomad_job" "secret" {
  jobspec          = local.jobspec
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true

  hcl2 {
    vars    = { name = "secret" }
    vars_wo = { secret = var.secret }
  }
}

resource "nomad_job" "once" {
  jobspec          = local.jobspec
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true
  run_once         = true

  hcl2 {
    vars = { name = "once", type = "batch" }
  }
}

resource "nomad_job" "stopped" {
  jobspec          = local.jobspec
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true
  stopped          = true

  hcl2 {
    var_files = ["name = \"stopped\""]
  }
}

resource "nomad_job" "parameterized" {
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true

  jobspec = <<-EOT
    job "parameterized" {
      type = "batch"

      parameterized {
        meta_optional = ["who"]
      }

      group "main" {
        task "app" {
          driver = "raw_exec"

          config {
            command = "/bin/true"
          }

          template {
            destination = "local/read.txt"
            data        = file("read.txt")
          }
        }
      }
    }
  EOT

  hcl2 {
    allow_fs = true
  }
}

resource "nomad_job_dispatch" "kept" {
  job_id    = nomad_job.parameterized.id
  namespace = nomad_namespace.kept.name
  meta      = { who = "ops" }
  triggers  = { release = "1" }
}

resource "nomad_node_drain" "kept" {
  node_id = "00000000-0000-0000-0000-000000000000"
  on      = "destroy"
}

resource "nomad_job" "lenient" {
  jobspec          = local.jobspec
  namespace        = nomad_namespace.kept.name
  purge_on_destroy = true

  hcl2 {
    strict    = false
    var_files = ["name = \"lenient\"\nundeclared = true"]
  }
}

resource "nomad_job_dispatch" "prefixed" {
  job_id    = nomad_job.parameterized.id
  namespace = nomad_namespace.kept.name
  id_prefix = "nightly"
  priority  = 60
}
