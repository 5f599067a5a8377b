data "nomad_plugins" "all" {}

output "plugins" {
  value = data.nomad_plugins.all.plugins[*].id
}
