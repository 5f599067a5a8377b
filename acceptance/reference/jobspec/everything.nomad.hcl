# Uses as much as possible of what Nomad fills in or adds. No node is in its datacenter.
variable "id" {}

job "everything" {
  id          = var.id
  datacenters = ["nowhere"]

  meta {
    empty = ""
  }

  affinity {
    attribute = "${node.class}"
    value     = "large"
  }

  spread {
    attribute = "${node.datacenter}"
  }

  update {
    max_parallel = 2
  }

  migrate {
    max_parallel = 2
  }

  reschedule {
    delay = "40s"
  }

  group "mesh" {
    update {
      canary = 1
    }

    restart {
      attempts = 0
    }

    scaling {
      min = 2
      max = 5
    }

    network {
      mode = "bridge"
      port "http" {}
    }

    service {
      name = "${NOMAD_JOB_NAME}-api"
      port = "9001"

      check_restart {
        limit = 3
      }

      check {
        type     = "http"
        path     = "/health"
        expose   = true
        interval = "10s"
        timeout  = "2s"
      }

      connect {
        sidecar_service {}

        sidecar_task {
          name = "envoy"
        }
      }
    }

    service {
      name = "way-out"
      port = "http"

      connect {
        gateway {
          mesh {}
        }
      }
    }

    task "app" {
      driver = "docker"

      config {
        image      = "app"
        pids_limit = 100
      }

      env {
        PORT = "80"
      }

      restart {
        delay = "1s"
      }

      resources {
        cores = 1
      }

      artifact {
        source = "https://files.invalid/app.conf"
        mode   = "file"
      }

      template {
        data          = "text"
        destination   = "local/text"
        change_mode   = "signal"
        change_signal = "sighup"
      }
    }
  }

  group "plain" {
    constraint {
      attribute = "${attr.kernel.name}"
      value     = "linux"
    }

    volume "data" {
      type   = "host"
      source = "data"
    }

    task "worker" {
      driver = "docker"

      config {
        image = "worker"
      }

      identity {
        env = true
      }

      volume_mount {
        volume      = "data"
        destination = "/data"
      }

      service {
        provider = "nomad"
      }

      service {
        name     = "${TASKGROUP}-${TASK}"
        provider = "nomad"
      }
    }
  }
}
