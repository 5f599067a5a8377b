resource "nomad_acl_policy" "reports" {
  name        = "reports"
  description = "Lets the reports job read shared variables."

  rules_hcl = <<-EOT
    namespace "default" {
      variables {
        path "shared/*" {
          capabilities = ["read"]
        }
      }
    }
  EOT

  job_acl {
    job_id = "reports"
  }
}
