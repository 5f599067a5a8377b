data "nomad_node_pool" "default" {
  name = "default"
}

output "description" {
  value = data.nomad_node_pool.default.description
}
