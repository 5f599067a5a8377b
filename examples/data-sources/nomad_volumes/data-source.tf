data "nomad_volumes" "hostpath" {
  plugin_id = "hostpath"
}

output "volumes" {
  value = data.nomad_volumes.hostpath.volumes[*].id
}
