variable "node_id" {
  type = string
}

data "nomad_node" "this" {
  node_id = var.node_id
}

output "healthy_drivers" {
  value = [for driver in data.nomad_node.this.drivers : driver.name if driver.healthy]
}
