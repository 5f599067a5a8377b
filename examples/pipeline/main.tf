terraform {
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}

variable "release" { default = "1" }

module "web" {
  source = "./modules/service"
  name   = "web"
  env    = { RELEASE = var.release }
}

module "database" {
  source = "./modules/service"
  name   = "database"
  env    = { MODE = "primary" }
}
