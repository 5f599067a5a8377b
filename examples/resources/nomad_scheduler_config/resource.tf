resource "nomad_scheduler_config" "this" {
  scheduler_algorithm             = "spread"
  memory_oversubscription_enabled = true

  # The other schedulers keep their setting.
  preemption_config = {
    batch_scheduler_enabled = true
  }
}
