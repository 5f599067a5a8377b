data "nomad_datacenters" "live" {
  ignore_down_nodes = true
}

output "datacenters" {
  value = data.nomad_datacenters.live.datacenters
}
