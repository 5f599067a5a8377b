resource "nomad_job" "greeter" {
  jobspec = <<-EOT
    variable "greeting" {
      type = string
    }

    job "greeter" {
      update {
        min_healthy_time = "1s"
      }

      group "greeter" {
        task "greet" {
          driver = "raw_exec"

          config {
            command = "/bin/sh"
            args    = ["-c", "echo $GREETING; exec sleep 3600"]
          }

          env {
            GREETING = var.greeting
          }
        }
      }
    }
  EOT

  hcl2 {
    vars = { greeting = "Hello" }
  }

  # Wait for the deployment, and fail if it does.
  detach = false
}
