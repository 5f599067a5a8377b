resource "nomad_namespace" "research" {
  name        = "research"
  description = "Experiments, in containers only."

  meta = {
    owner = "ml-platform"
  }

  capabilities {
    enabled_task_drivers = ["docker"]
  }
}
