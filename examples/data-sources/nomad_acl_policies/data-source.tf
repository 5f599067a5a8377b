data "nomad_acl_policies" "teams" {
  prefix = "team-"
}

output "team_policies" {
  value = data.nomad_acl_policies.teams.policies[*].name
}
