data "nomad_acl_roles" "all" {}

output "role_ids" {
  value = { for role in data.nomad_acl_roles.all.acl_roles : role.name => role.id }
}
