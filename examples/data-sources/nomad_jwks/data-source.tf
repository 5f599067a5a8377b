data "nomad_jwks" "workloads" {}

output "verification_keys" {
  value = data.nomad_jwks.workloads.pem_keys
}
