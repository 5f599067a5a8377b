resource "nomad_acl_policy" "deploy" {
  name      = "deploy"
  rules_hcl = "namespace \"default\" { policy = \"write\" }"
}

resource "nomad_acl_token" "release" {
  name           = "Release pipeline"
  type           = "client"
  policies       = [nomad_acl_policy.deploy.name]
  expiration_ttl = "8h"
}
