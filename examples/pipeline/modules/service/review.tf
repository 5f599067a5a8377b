# Asks Nomad what the apply will do, for policies and tests. It changes nothing.
data "nomad_job_plan" "this" {
  jobspec = local.jobspec

  hcl2 { vars = local.vars }
}

output "restarts" {
  value = data.nomad_job_plan.this.groups["main"].restart
}

output "deployment_status" {
  value = nomad_job.this.deployment_status
}
