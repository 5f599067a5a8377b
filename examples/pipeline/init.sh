set -e
python3 -m venv "$RUNNER_TEMP/nomad"
"$RUNNER_TEMP/nomad/bin/pip" install --quiet "$PROVIDER"
"$RUNNER_TEMP/nomad/bin/terraform-provider-nomad" install
terraform init -input=false
