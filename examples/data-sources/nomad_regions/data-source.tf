data "nomad_regions" "all" {}

output "regions" {
  value = data.nomad_regions.all.regions
}
