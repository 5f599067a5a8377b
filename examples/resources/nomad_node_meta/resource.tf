variable "node_id" {
  type = string
}

resource "nomad_node_meta" "location" {
  node_id = var.node_id

  meta = {
    "location.rack" = "r12"
  }
}
