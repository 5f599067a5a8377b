variable "release" {
  type    = string
  default = "1.4.0"
}

resource "nomad_job" "backup" {
  jobspec = file("${path.module}/backup.nomad.hcl")
}

# Runs once for each release. What must wait for the backup depends on this.
resource "nomad_job_dispatch" "before_upgrade" {
  job_id   = nomad_job.backup.id
  meta     = { database = "orders" }
  triggers = { release = var.release }
}
