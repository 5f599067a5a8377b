# Volumes that refer to this data source wait until the plugin can serve them.
data "nomad_plugin" "storage" {
  plugin_id        = "hostpath"
  wait_for_healthy = true
}

output "storage_driver" {
  value = data.nomad_plugin.storage.plugin_provider
}
