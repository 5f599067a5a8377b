# Each "machine" is a Nomad agent on 127.0.0.1. Like a cloud's resource, it is created at once and
# boots afterwards. For real machines, replace this file.

locals {
  client_names = [for n in [1, 2] : "client-${n}-${var.image}"]
}

resource "terraform_data" "server" {
  input = {
    name    = "server"
    address = "http://127.0.0.1:${var.server_ports.http}"
    rpc     = "127.0.0.1:${var.server_ports.rpc}"
    python  = var.python
  }

  provisioner "local-exec" {
    interpreter = [var.python, "${path.module}/machine.py", "start"]
    command     = self.input.name
    environment = {
      MACHINE_NOMAD        = var.nomad
      MACHINE_BOOT_SECONDS = var.server_boot_seconds
      MACHINE_CONFIG       = <<-HCL
        acl { enabled = true }
        server {
          enabled          = true
          bootstrap_expect = 1
        }
        ports {
          http = ${var.server_ports.http}
          rpc  = ${var.server_ports.rpc}
          serf = ${var.server_ports.serf}
        }
      HCL
    }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = [self.input.python, "${path.module}/machine.py", "stop"]
    command     = self.input.name
  }
}

# A new name makes a new instance here. That is because Terraform skips a destroy provisioner when
# create_before_destroy replaces an instance. A cloud's resource can use count.
resource "terraform_data" "client" {
  for_each = toset(local.client_names)
  input    = { name = each.key, python = var.python }

  provisioner "local-exec" {
    interpreter = [var.python, "${path.module}/machine.py", "start"]
    command     = self.input.name
    environment = {
      MACHINE_NOMAD  = var.nomad
      MACHINE_CONFIG = <<-HCL
        acl { enabled = true }
        client {
          enabled = true
          server_join {
            retry_join     = ["${terraform_data.server.output.rpc}"]
            retry_interval = "1s"
          }
        }
      HCL
    }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = [self.input.python, "${path.module}/machine.py", "stop"]
    command     = self.input.name
  }

  lifecycle {
    create_before_destroy = true
  }
}
