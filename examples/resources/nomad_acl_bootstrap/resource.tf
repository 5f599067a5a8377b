variable "management_token" {
  description = "A UUID from your secret store."
  type        = string
  ephemeral   = true
}

provider "nomad" {
  secret_id = var.management_token
}

resource "nomad_acl_bootstrap" "cluster" {
  secret_id_wo = var.management_token
}

resource "nomad_acl_policy" "operators" {
  name      = "operators"
  rules_hcl = "operator { policy = \"read\" }"

  # The provider's token works only once the cluster is bootstrapped.
  depends_on = [nomad_acl_bootstrap.cluster]
}
