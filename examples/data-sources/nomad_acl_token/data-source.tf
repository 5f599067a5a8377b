variable "accessor_id" {
  type = string
}

data "nomad_acl_token" "chosen" {
  accessor_id = var.accessor_id
}

output "token_roles" {
  value = data.nomad_acl_token.chosen.roles[*].name
}
