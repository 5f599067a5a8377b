resource "nomad_job" "backup" {
  jobspec = file("${path.module}/backup.nomad.hcl")
}

# terraform apply -invoke=action.nomad_job_dispatch.backup
action "nomad_job_dispatch" "backup" {
  config {
    job_id = nomad_job.backup.id
    meta   = { database = "orders" }
  }
}
