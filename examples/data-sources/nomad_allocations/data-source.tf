data "nomad_allocations" "shop" {
  filter = "JobID == \"shop\" and ClientStatus == \"running\""
}

output "shop_allocations" {
  value = data.nomad_allocations.shop.allocations[*].name
}
