data "nomad_job_parser" "cache" {
  canonicalize = true
  variables    = "replicas = 3"

  hcl = <<-EOT
    variable "replicas" {
      type = number
    }

    job "cache" {
      group "redis" {
        count = var.replicas

        task "redis" {
          driver = "docker"

          config {
            image = "redis:7"
          }
        }
      }
    }
  EOT
}

output "replicas" {
  value = jsondecode(data.nomad_job_parser.cache.json).TaskGroups[0].Count
}
