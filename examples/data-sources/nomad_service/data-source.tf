data "nomad_service" "storefront" {
  service_name = "storefront"
}

output "storefront_addresses" {
  value = [for each in data.nomad_service.storefront.registrations : "${each.address}:${each.port}"]
}
