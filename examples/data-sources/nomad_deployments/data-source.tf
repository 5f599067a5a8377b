data "nomad_deployments" "all" {}

output "shop_deployments" {
  value = [for each in data.nomad_deployments.all.deployments : each.JobVersion if each.JobID == "shop"]
}
