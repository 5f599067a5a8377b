variable "issuer_url" {
  type = string
}

variable "client_secret" {
  type      = string
  ephemeral = true
}

resource "nomad_acl_auth_method" "staff" {
  name           = "staff"
  type           = "OIDC"
  token_locality = "global"
  max_token_ttl  = "8h"

  config {
    oidc_discovery_url    = var.issuer_url
    oidc_client_id        = "nomad"
    oidc_client_secret_wo = var.client_secret
    allowed_redirect_uris = ["http://localhost:4649/oidc/callback"]
    list_claim_mappings   = { groups = "groups" }
  }
}
