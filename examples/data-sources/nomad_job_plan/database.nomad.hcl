job "database" {
  update {
    min_healthy_time = "1s"
  }

  group "db" {
    task "server" {
      driver = "raw_exec"

      config {
        command = "sleep"
        args    = ["3600"]
      }
    }
  }
}
