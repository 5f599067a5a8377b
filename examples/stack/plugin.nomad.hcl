variable "command" {
  type = list(string)
}

job "storage" {
  type = "system"

  update {
    min_healthy_time = "1s"
  }

  group "plugin" {
    task "plugin" {
      driver = "raw_exec"

      config {
        command = var.command[0]
        args    = slice(var.command, 1, length(var.command))
      }

      csi_plugin {
        id   = "folders"
        type = "monolith"
      }
    }
  }
}
