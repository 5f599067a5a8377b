variable "data" {
  type = string
}

variable "schema_version" {
  type = number
}

job "web" {
  update {
    canary           = 1
    auto_revert      = true
    min_healthy_time = "1s"
  }

  group "web" {
    count = 2

    task "serve" {
      driver = "raw_exec"

      # Like a real server, it refuses to start on a schema that is too old.
      config {
        command = "/bin/sh"
        args    = ["-c", "grep -x ${var.schema_version} '${var.data}/migrations' && exec sleep 86400"]
      }
    }
  }
}
