variable "password" {
  type      = string
  sensitive = true
}

resource "nomad_variable" "api" {
  path  = "nomad/jobs/api"
  items = { password = var.password }

  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.nomad_job_restart.api]
    }
  }
}

action "nomad_job_restart" "api" {
  config {
    job_id     = "api"
    batch_size = 2
    batch_wait = "1s"
  }
}
