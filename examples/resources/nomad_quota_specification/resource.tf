resource "nomad_quota_specification" "small" {
  name        = "small"
  description = "For teams that are trying things out."

  limits {
    region = "global"

    region_limit {
      cpu       = 4000
      memory_mb = 8192
    }
  }
}

resource "nomad_namespace" "sandbox" {
  name  = "sandbox"
  quota = nomad_quota_specification.small.name
}
