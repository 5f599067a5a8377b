data "nomad_services" "all" {
  namespace = "*"
}

output "services" {
  value = data.nomad_services.all.services[*].name
}
