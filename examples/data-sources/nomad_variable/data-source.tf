data "nomad_variable" "registry" {
  path = "shared/registry"
}

output "registry_user" {
  value     = data.nomad_variable.registry.items.user
  sensitive = true
}
