data "nomad_scaling_policies" "shop" {
  job_id = "shop"
}

output "scaled_groups" {
  value = data.nomad_scaling_policies.shop.policies[*].target.Group
}
