data "nomad_node_pools" "all" {}

output "node_pools" {
  value = data.nomad_node_pools.all.node_pools[*].name
}
