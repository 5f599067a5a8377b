data "nomad_scaling_policies" "horizontal" {
  job_id = "shop"
  type   = "horizontal"
}

data "nomad_scaling_policy" "shop" {
  id = data.nomad_scaling_policies.horizontal.policies[0].id
}

output "most_instances" {
  value = data.nomad_scaling_policy.shop.max
}
