variable "python" {
  type = string
}

job "web" {
  update {
    min_healthy_time = "2s"
  }

  group "web" {
    count = 2

    # A drain moves one allocation at a time, and waits until its replacement is healthy.
    migrate {
      max_parallel     = 1
      min_healthy_time = "2s"
    }

    # An allocation leaves the service's list this long before it stops answering.
    shutdown_delay = "2s"

    network {
      port "http" {}
    }

    service {
      name     = "web"
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "5s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = var.python
        args    = ["-m", "http.server", "${NOMAD_PORT_http}", "--bind", "127.0.0.1", "--directory", "local"]
      }

      template {
        destination = "local/index.html"
        data        = "{{ with nomadVar \"nomad/jobs/web\" }}{{ .greeting }}{{ end }}"
      }

      resources {
        cpu    = 50
        memory = 128
      }
    }
  }
}
