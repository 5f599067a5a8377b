# Read from the estate once it stands. The data source nomad_variable crashes the Go provider.

data "nomad_acl_policies" "all" {}
data "nomad_acl_policy" "full" { name = nomad_acl_policy.full.name }
data "nomad_acl_policy" "least" { name = nomad_acl_policy.least.name }
data "nomad_acl_policy" "missing" { name = "missing" }
data "nomad_acl_role" "full" { id = nomad_acl_role.full.id }
data "nomad_acl_role" "missing" { id = "00000000-0000-0000-0000-000000000000" }
data "nomad_acl_roles" "all" {}
data "nomad_acl_token" "empty" { accessor_id = nomad_acl_token.empty.id }
data "nomad_acl_token" "least" { accessor_id = nomad_acl_token.least.id }
data "nomad_acl_token" "missing" { accessor_id = "00000000-0000-0000-0000-000000000000" }
data "nomad_acl_tokens" "all" {}
data "nomad_allocations" "full" { namespace = "full" }
data "nomad_allocations" "none" { namespace = "least" }
data "nomad_datacenters" "all" {}
data "nomad_deployments" "all" {}
data "nomad_dynamic_host_volume" "least" { id = nomad_dynamic_host_volume.least.id }
data "nomad_job" "periodic" { job_id = nomad_job.periodic.id }
data "nomad_job_parser" "least" { hcl = local.jobspecs.least }
data "nomad_jwks" "all" {}
data "nomad_namespace" "full" { name = nomad_namespace.full.name }
data "nomad_namespace" "least" { name = nomad_namespace.least.name }
data "nomad_namespaces" "all" {}
data "nomad_node" "only" { node_id = var.node_id }
data "nomad_node_pool" "full" { name = nomad_node_pool.full.name }
data "nomad_node_pool" "least" { name = nomad_node_pool.least.name }
data "nomad_node_pools" "all" {}
data "nomad_nodes" "all" {}
data "nomad_plugin" "hostpath" { plugin_id = "hostpath" }
data "nomad_plugins" "all" {}
data "nomad_regions" "all" {}
data "nomad_scaling_policies" "all" {}
data "nomad_scaling_policy" "scaled" { id = data.nomad_scaling_policies.all.policies[0].id }
data "nomad_scaling_policy" "missing" { id = "00000000-0000-0000-0000-000000000000" }
data "nomad_scheduler_config" "only" {}
data "nomad_volumes" "all" {}

data "nomad_dynamic_host_volume" "full" {
  id        = nomad_dynamic_host_volume.full.id
  namespace = "full"
}

data "nomad_job" "full" {
  job_id    = nomad_job.full.id
  namespace = "full"
}

data "nomad_job_parser" "full" {
  hcl          = local.jobspecs.full
  variables    = "tag = \"given\""
  canonicalize = true
}

data "nomad_nodes" "full" {
  os        = true
  resources = true
}

# An ephemeral value is stored nowhere, so each is checked where it is opened.
ephemeral "nomad_acl_token" "full" {
  accessor_id = nomad_acl_token.full.id
  lifecycle {
    postcondition {
      condition     = self.secret_id == nomad_acl_token.full.secret_id && self.expiration_time == null
      error_message = "This is not the token."
    }
  }
}

ephemeral "nomad_variable" "least" {
  path      = nomad_variable.least.path
  namespace = "default"
  lifecycle {
    postcondition {
      condition     = self.items.key == "value" && self.namespace == "default"
      error_message = "This is not the variable."
    }
  }
}

ephemeral "nomad_node_intro_token" "least" {
  lifecycle {
    postcondition {
      condition     = length(split(".", self.jwt)) == 3
      error_message = "This is not a JWT."
    }
  }
}
