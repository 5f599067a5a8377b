data "nomad_namespaces" "all" {}

output "namespaces" {
  value = data.nomad_namespaces.all.namespaces
}
