variable "nomad_address" {
  type    = string
  default = "https://nomad.example.com:4646"
}

# The ACL token comes from NOMAD_TOKEN.
provider "nomad" {
  address = var.nomad_address
  region  = "global"

  ca_file         = "${path.module}/tls/ca.pem"
  cert_file       = "${path.module}/tls/cli.global.nomad.pem"
  key_file        = "${path.module}/tls/cli.global.nomad-key.pem"
  tls_server_name = "server.global.nomad"
}
