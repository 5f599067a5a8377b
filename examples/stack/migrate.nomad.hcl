variable "data" {
  type = string
}

variable "schema_version" {
  type = number
}

job "migrate" {
  type = "batch"

  group "migrate" {
    # A migration that failed should be looked at, not repeated.
    restart {
      attempts = 0
    }

    reschedule {
      attempts = 0
    }

    task "migrate" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "echo ${var.schema_version} >> '${var.data}/migrations'"]
      }
    }
  }
}
