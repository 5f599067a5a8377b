# Terragrunt runs Terraform in a copy of the source, under .terragrunt-cache. So:
#   - give a plan file an absolute path: terragrunt plan -out="$PWD/tfplan";
#   - the paths that a jobspec reads through allow_fs start in that copy;
#   - keep the state in a backend, because the cache may be deleted.
terraform {
  source = "../modules/service"
}

inputs = {
  name = "worker"
  env  = { QUEUE = "mail" }
}
