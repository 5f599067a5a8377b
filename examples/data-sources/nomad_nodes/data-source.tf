data "nomad_nodes" "ready" {
  filter = "Status == \"ready\""
}

output "ready_nodes" {
  value = data.nomad_nodes.ready.nodes[*].id
}
