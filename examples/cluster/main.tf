# What runs on the cluster. machines.tf makes the machines. docs/guides/cluster.md explains both.

terraform {
  required_version = ">= 1.11"
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}

provider "nomad" {
  address          = var.address != null ? var.address : terraform_data.server.output.address
  secret_id        = var.management_token
  wait_for_cluster = "5m"
  ignore_env_vars  = { NOMAD_REGION = true }
}

resource "nomad_acl_bootstrap" "cluster" {
  secret_id_wo = var.management_token
  depends_on   = [terraform_data.server]
}

# Creating one waits until its client has joined. Destroying it empties the client.
resource "nomad_node_drain" "client" {
  count      = length(local.client_names)
  node_name  = terraform_data.client[local.client_names[count.index]].output.name
  on         = "destroy"
  deadline   = "10m"
  depends_on = [nomad_acl_bootstrap.cluster]

  lifecycle {
    create_before_destroy = true
  }
}

resource "nomad_namespace" "shop" {
  name       = "shop"
  depends_on = [nomad_acl_bootstrap.cluster]
}

# A job may read the variable at nomad/jobs/ and its own name.
resource "nomad_variable" "web" {
  namespace = nomad_namespace.shop.name
  path      = "nomad/jobs/web"
  items     = { greeting = "Hello from Nomad" }
}

resource "nomad_job" "web" {
  jobspec    = file("${path.module}/web.nomad.hcl")
  namespace  = nomad_namespace.shop.name
  detach     = false
  depends_on = [nomad_variable.web, nomad_node_drain.client]

  hcl2 {
    vars = { python = var.python }
  }
}

output "address" {
  value = terraform_data.server.output.address
}
