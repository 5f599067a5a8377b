variable "jwks_url" {
  type = string
}

resource "nomad_acl_auth_method" "ci" {
  name           = "ci"
  type           = "JWT"
  token_locality = "local"
  max_token_ttl  = "15m"

  config {
    jwks_url        = var.jwks_url
    bound_audiences = ["nomad"]
    claim_mappings  = { project = "project", branch = "branch" }
  }
}

# A build of the main branch gets the policy that is named after its project.
resource "nomad_acl_binding_rule" "main_branch" {
  auth_method = nomad_acl_auth_method.ci.name
  selector    = "value.branch == main"
  bind_type   = "policy"
  bind_name   = "deploy-$${value.project}"
}
