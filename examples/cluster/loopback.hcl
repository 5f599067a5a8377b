# Settings that keep the example's agents on loopback. Real machines must not use them.
# Without them Nomad probes four cloud metadata addresses, a local Consul and
# Vault, the Docker socket and HashiCorp's update service.

bind_addr                   = "127.0.0.1"
disable_update_check        = true
disable_anonymous_signature = true
log_level                   = "WARN"

consul {
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
  # The agent queries Consul even with the switches above off.
  address = "unix:///dev/null/no-consul"
}

client {
  network_interface = "lo"

  # Fixed capacity, so that placement is the same on every machine.
  cpu_total_compute = 100000
  memory_total_mb   = 65536

  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}

# Nomad 1.9 dials Docker at start even when the driver is not allowed.
plugin "docker" {
  config {
    endpoint = "unix:///dev/null/no-docker"
  }
}
