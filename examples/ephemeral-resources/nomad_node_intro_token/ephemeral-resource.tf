ephemeral "nomad_node_intro_token" "worker" {
  node_name = "worker-1"
  node_pool = "default"
  ttl       = "10m"
}

# A client reads this file from its state directory when it first joins.
resource "terraform_data" "worker" {
  provisioner "local-exec" {
    command     = "printf %s \"$TOKEN\" > intro_token.jwt"
    environment = { TOKEN = ephemeral.nomad_node_intro_token.worker.jwt }
  }
}
