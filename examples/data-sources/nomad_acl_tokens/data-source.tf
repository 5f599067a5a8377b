data "nomad_acl_tokens" "all" {}

output "management_tokens" {
  value = [for token in data.nomad_acl_tokens.all.acl_tokens : token.name if token.type == "management"]
}
