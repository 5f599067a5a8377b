# Like everything.nomad.hcl, for blocks that older versions of Nomad do not have.
variable "id" {}

job "newest" {
  id          = var.id
  datacenters = ["nowhere"]

  ui {
    link {
      label = "Docs"
      url   = "https://docs.invalid"
    }
  }

  group "app" {
    disconnect {
      lost_after = "1h"
    }

    network {
      mode = "bridge"
    }

    service {
      name = "native"
      port = "80"

      weights {
        passing = 5
      }

      identity {
        aud = ["consul.io"]
      }

      connect {
        native = true
      }
    }

    task "app" {
      driver = "docker"

      config {
        image = "app"
      }

      consul {}

      action "flush" {
        command = "flush"
      }

      identity {
        name          = "outside"
        aud           = ["outside"]
        ttl           = "1h"
        file          = true
        change_mode   = "signal"
        change_signal = "sighup"
      }

      secret "database" {
        provider = "nomad"
        path     = "database"
      }

      scaling "cpu" {
        max = 500
      }
    }
  }
}
