variable "approved" {
  description = "Somebody has agreed to a restart of the database."
  type        = bool
  default     = false
}

data "nomad_job_plan" "database" {
  jobspec = file("${path.module}/database.nomad.hcl")
}

locals {
  db = data.nomad_job_plan.database.groups["db"]
}

resource "nomad_job" "database" {
  jobspec = data.nomad_job_plan.database.jobspec

  lifecycle {
    precondition {
      # A replacement that cannot be placed now restarts the database once there is room.
      condition     = var.approved || local.db.restart + local.db.stop + local.db.unplaced == 0
      error_message = "This change restarts the database. Apply it with -var approved=true."
    }
  }
}
