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

# The job's template has change_mode = "noop", so that only this action restarts it.
action "nomad_job_restart" "api" {
  config {
    job_id     = "api"
    batch_size = 2
    batch_wait = "1s"
  }
}
