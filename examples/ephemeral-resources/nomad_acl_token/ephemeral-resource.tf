variable "deployer_accessor_id" {
  type = string
}

ephemeral "nomad_acl_token" "deployer" {
  accessor_id = var.deployer_accessor_id
}

# Acts with the deployer's rights, and never stores its secret.
provider "nomad" {
  alias     = "deployer"
  secret_id = ephemeral.nomad_acl_token.deployer.secret_id
}

data "nomad_acl_policies" "deployer" {
  provider = nomad.deployer
}

output "deployer_policies" {
  value = data.nomad_acl_policies.deployer.policies[*].name
}
