# Mounting a volume needs root, so this job is given the volume's folder instead.
variable "folder" {
  type = string
}

job "clock" {
  update {
    min_healthy_time = "1s"
  }

  group "clock" {
    task "tick" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "while date > \"$FOLDER/now\"; do sleep 1; done"]
      }

      env {
        FOLDER = var.folder
      }
    }
  }
}
