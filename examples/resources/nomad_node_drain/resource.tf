variable "node_id" {
  type = string
}

# This stands in for the machine, such as an aws_instance.
resource "terraform_data" "machine" {
  input = var.node_id
}

# Terraform destroys this before the machine, which therefore goes only once it is empty.
resource "nomad_node_drain" "machine" {
  node_id  = terraform_data.machine.output
  on       = "destroy"
  deadline = "10m"
}
