variable "volume_id" {
  type = string
}

data "nomad_dynamic_host_volume" "shared" {
  id = var.volume_id
}

output "host_path" {
  value = data.nomad_dynamic_host_volume.shared.host_path
}
