data "nomad_job" "api" {
  job_id = "api"
}

output "counts" {
  value = { for group in data.nomad_job.api.task_groups : group.name => group.count }
}
