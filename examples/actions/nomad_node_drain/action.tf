variable "node_id" {
  type = string
}

# terraform apply -invoke=action.nomad_node_drain.maintenance
action "nomad_node_drain" "maintenance" {
  config {
    node_id            = var.node_id
    deadline           = "10m"
    ignore_system_jobs = true
  }
}
