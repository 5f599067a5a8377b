variable "name" { type = string }
variable "env" { type = map(string) }

job "service" {
  id   = var.name
  name = var.name

  update { min_healthy_time = "1s" }

  group "main" {
    task "app" {
      driver = "raw_exec"
      env    = var.env

      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
    }
  }
}
