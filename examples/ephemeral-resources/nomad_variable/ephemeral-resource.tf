ephemeral "nomad_variable" "shared" {
  path = "shared/registry"
}

# Copies the items to where a job can read them, without storing them in the state.
resource "nomad_variable" "builder" {
  path             = "nomad/jobs/builder"
  items_wo         = jsonencode(ephemeral.nomad_variable.shared.items)
  items_wo_version = 1
}
