# terraform apply -invoke=action.nomad_job_promote.shop
action "nomad_job_promote" "shop" {
  config {
    job_id  = "shop"
    timeout = "10m"
  }
}
