resource "nomad_job" "report" {
  jobspec = <<-EOT
    job "report" {
      type = "batch"

      periodic {
        cron = "0 3 1 1 *"
      }

      task "write" {
        driver = "raw_exec"

        config {
          command = "/bin/date"
        }
      }
    }
  EOT

  # Try each new version at once, rather than at its next launch.
  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.nomad_job_periodic_force.report]
    }
  }
}

action "nomad_job_periodic_force" "report" {
  config {
    job_id = "report"
  }
}
