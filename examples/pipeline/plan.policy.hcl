namespace "default" {
  capabilities = ["read-job", "parse-job", "plan-job"]
}
