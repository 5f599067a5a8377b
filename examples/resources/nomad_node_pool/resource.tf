resource "nomad_node_pool" "gpu" {
  name        = "gpu"
  description = "Nodes with accelerators."

  meta = {
    team = "research"
  }
}
