variable "policy_name" {
  type = string
}

data "nomad_acl_policy" "chosen" {
  name = var.policy_name
}

output "rules" {
  value = data.nomad_acl_policy.chosen.rules
}
