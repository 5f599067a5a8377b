from acceptance.reference.acl.objects import METHOD, POLICY, TOKEN, new_role

CONFIGURATION = """
resource "terraform_data" "late" {
  input = {
    revision = %(revision)d
    type     = "client"
    roles    = ["%(role)s"]
    jobs     = ["web"]
    sources  = ["nomad"]
  }
}

resource "nomad_acl_policy" "this" {
  name      = "%(name)s"
  rules_hcl = "node { policy = \\"read\\" }"
  dynamic "job_acl" {
    for_each = terraform_data.late.output.jobs
    content { job_id = job_acl.value }
  }
}

resource "nomad_acl_token" "this" {
  type = terraform_data.late.output.type
  dynamic "role" {
    for_each = terraform_data.late.output.roles
    content { id = role.value }
  }
}

resource "nomad_acl_auth_method" "this" {
  name           = "%(name)s"
  type           = "OIDC"
  token_locality = "local"
  max_token_ttl  = "1h"
  config {
    oidc_discovery_url = "%(issuer)s"
    oidc_client_id     = "nomad"
    dynamic "oidc_client_assertion" {
      for_each = terraform_data.late.output.sources
      content { key_source = oidc_client_assertion.value }
    }
  }
}
"""


def test_blocks_that_are_unknown_at_plan(terraform, nomad, name, policies, issuer):
    values = {"name": name, "role": new_role(nomad, name, policies[0]), "issuer": issuer}
    tokens = set()
    for revision in (1, 2):
        terraform.write(CONFIGURATION % {**values, "revision": revision})
        terraform.try_apply().succeeded()
        terraform.assert_settled()
        tokens.add(terraform.state("nomad_acl_token.this")["id"])
    (token,) = tokens
    assert nomad.get(TOKEN, token)["Roles"][0]["Name"] == name
    assert nomad.get(POLICY, name)["JobACL"]["JobID"] == "web"
    assert nomad.get(METHOD, name)["Config"]["OIDCClientAssertion"]["Audience"] == [issuer]
