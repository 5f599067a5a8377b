variable "role_id" {
  type = string
}

data "nomad_acl_role" "chosen" {
  id = var.role_id
}

output "role_policies" {
  value = data.nomad_acl_role.chosen.policies[*].name
}
