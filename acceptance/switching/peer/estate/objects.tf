# Most types come three times: with the least arguments, with empty ones, and with all of them.

resource "nomad_namespace" "least" { name = "least" }

resource "nomad_namespace" "empty" {
  name        = "empty"
  description = ""
  meta        = {}
  capabilities {
    enabled_task_drivers  = []
    disabled_task_drivers = ["qemu"]
  }
}

resource "nomad_namespace" "full" {
  name        = "full"
  description = "revision ${var.revision}"
  meta        = { owner = "platform" }
  capabilities {
    enabled_task_drivers   = ["raw_exec", "docker"]
    disabled_task_drivers  = ["qemu"]
    enabled_network_modes  = ["host"]
    disabled_network_modes = ["bridge"]
  }
}

resource "nomad_node_pool" "least" { name = "least" }

resource "nomad_node_pool" "empty" {
  name        = "empty"
  description = ""
  meta        = {}
}

resource "nomad_node_pool" "full" {
  name              = "full"
  description       = "revision ${var.revision}"
  meta              = { owner = "platform" }
  node_identity_ttl = "12h0m0s"
}

resource "nomad_variable" "least" {
  path  = "least"
  items = { key = "value" }
}

resource "nomad_variable" "full" {
  path      = "app/full"
  namespace = nomad_namespace.full.name
  items     = { revision = var.revision, empty = "", text = "é <&>\n" }
}

resource "nomad_variable" "write_only" {
  path             = "app/write-only"
  items_wo         = jsonencode({ revision = tostring(var.revision) })
  items_wo_version = var.revision
}

resource "nomad_scheduler_config" "full" {
  scheduler_algorithm             = var.revision % 2 == 0 ? "binpack" : "spread"
  memory_oversubscription_enabled = true
  preemption_config = {
    batch_scheduler_enabled    = false
    service_scheduler_enabled  = true
    sysbatch_scheduler_enabled = false
    system_scheduler_enabled   = true
  }
}

resource "nomad_quota_specification" "full" {
  provider    = nomad.enterprise
  name        = "full"
  description = "revision ${var.revision}"
  limits {
    region = "global"
    region_limit {
      cpu       = 1000
      memory_mb = 512
    }
  }
}

resource "nomad_sentinel_policy" "full" {
  provider          = nomad.enterprise
  name              = "full"
  description       = "revision ${var.revision}"
  scope             = "submit-job"
  enforcement_level = "advisory"
  policy            = "main = rule { true }\n"
}
