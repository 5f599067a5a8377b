resource "nomad_variable" "settings" {
  path = "nomad/jobs/shop"

  items = {
    currency = "EUR"
  }
}

# These items reach neither the plan nor the state.
resource "nomad_variable" "credentials" {
  path             = "nomad/jobs/shop/database"
  items_wo         = jsonencode({ password = var.database_password })
  items_wo_version = 1
}

variable "database_password" {
  type      = string
  ephemeral = true
}
