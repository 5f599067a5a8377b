resource "nomad_sentinel_policy" "few_instances" {
  name              = "few-instances"
  description       = "No group runs more than 20 instances."
  scope             = "submit-job"
  enforcement_level = "soft-mandatory"

  policy = <<-EOT
    main = rule { all job.task_groups as group { group.count <= 20 } }
  EOT
}
