terraform {
  required_providers {
    nomad = { source = "hashicorp/nomad" }
  }
}

# Each step of this number edits every resource named "full" in place.
variable "revision" { type = number }
variable "node_id" { type = string }
variable "host_folder" { type = string }
variable "enterprise_address" { type = string }

provider "nomad" {
  alias   = "enterprise"
  address = var.enterprise_address
}
