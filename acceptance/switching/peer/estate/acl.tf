resource "nomad_acl_policy" "least" {
  name      = "least"
  rules_hcl = "node { policy = \"read\" }"
}

resource "nomad_acl_policy" "full" {
  name        = "full"
  description = "revision ${var.revision}"
  rules_hcl   = "namespace \"default\" {\n  policy = \"read\"\n}\n"
  job_acl {
    job_id = "full"
    group  = "main"
  }
}

resource "nomad_acl_role" "least" {
  name = "least"
  policy { name = nomad_acl_policy.least.name }
}

resource "nomad_acl_role" "full" {
  name        = "full"
  description = "revision ${var.revision}"
  policy { name = nomad_acl_policy.least.name }
  policy { name = nomad_acl_policy.full.name }
}

resource "nomad_acl_token" "least" { type = "management" }

resource "nomad_acl_token" "empty" {
  name           = "empty"
  type           = "client"
  policies       = []
  expiration_ttl = "2h0m0s"
  role { id = nomad_acl_role.least.id }
}

resource "nomad_acl_token" "full" {
  name     = "revision ${var.revision}"
  type     = "client"
  global   = true
  policies = [nomad_acl_policy.least.name, nomad_acl_policy.full.name]
  role { id = nomad_acl_role.full.id }
}

# Nomad calls an auth method's URLs only during a login.
resource "nomad_acl_auth_method" "least" {
  name           = "least"
  type           = "JWT"
  token_locality = "local"
  max_token_ttl  = "10m"
  config { jwks_url = "${var.enterprise_address}/keys" }
}

resource "nomad_acl_auth_method" "empty" {
  name           = "empty"
  type           = "JWT"
  token_locality = "local"
  max_token_ttl  = "10m0s"
  config {
    jwks_url        = "${var.enterprise_address}/keys"
    jwks_ca_cert    = ""
    bound_audiences = []
    claim_mappings  = {}
  }
}

resource "nomad_acl_auth_method" "full" {
  name              = "full"
  type              = "OIDC"
  token_locality    = "global"
  max_token_ttl     = "${var.revision}h0m0s"
  token_name_format = "$${auth_method_name}"
  default           = true
  config {
    oidc_discovery_url    = var.enterprise_address
    oidc_client_id        = "nomad"
    oidc_client_secret    = "a secret that is long enough to sign with"
    oidc_enable_pkce      = true
    oidc_scopes           = ["groups"]
    bound_audiences       = ["nomad"]
    allowed_redirect_uris = ["${var.enterprise_address}/callback"]
    signing_algs          = ["RS256"]
    clock_skew_leeway     = "1m0s"
    claim_mappings        = { sub = "subject" }
    list_claim_mappings   = { groups = "roles" }
    oidc_client_assertion { key_source = "nomad" }
  }
}

resource "nomad_acl_binding_rule" "least" {
  auth_method = nomad_acl_auth_method.least.name
  bind_type   = "management"
}

resource "nomad_acl_binding_rule" "empty" {
  auth_method = nomad_acl_auth_method.empty.name
  bind_type   = "management"
  bind_name   = ""
  description = ""
  selector    = ""
}

resource "nomad_acl_binding_rule" "full" {
  auth_method = nomad_acl_auth_method.full.name
  description = "revision ${var.revision}"
  selector    = "ops in list.roles"
  bind_type   = "role"
  bind_name   = nomad_acl_role.full.name
}
