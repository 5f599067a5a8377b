data "nomad_scheduler_config" "current" {}

output "scheduler_algorithm" {
  value = data.nomad_scheduler_config.current.scheduler_algorithm
}
