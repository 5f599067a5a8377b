resource "nomad_acl_policy" "read_nodes" {
  name      = "read-nodes"
  rules_hcl = "node { policy = \"read\" }"
}

resource "nomad_acl_role" "on_call" {
  name        = "on-call"
  description = "Whoever answers the pager."

  policy {
    name = nomad_acl_policy.read_nodes.name
  }
}
