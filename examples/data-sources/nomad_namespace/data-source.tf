data "nomad_namespace" "default" {
  name = "default"
}

output "namespace_description" {
  value = data.nomad_namespace.default.description
}
