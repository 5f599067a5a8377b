locals {
  parts = {
    least = { job = "", group = "count = 0" }
    empty = { job = "meta {}", group = "count = 0" }
    full = {
      job   = <<-EOT
        namespace   = "${nomad_namespace.full.name}"
        datacenters = ["dc1"]
        priority    = 60
        constraint {
          attribute = "$${attr.kernel.name}"
          operator  = "!="
          value     = "plan9"
        }
        update {
          health_check     = "task_states"
          min_healthy_time = "10ms"
        }
      EOT
      group = "meta { owner = \"platform\" }"
    }
    periodic = {
      job   = "type = \"batch\"\nperiodic { crons = [\"0 0 1 1 * 2099\"] }"
      group = "volume \"data\" {\ntype = \"host\"\nsource = \"data\"\n}"
    }
    parameterized = { job = "type = \"batch\"\nparameterized {}", group = "" }
    scaled        = { job = "", group = "count = 0\nscaling {\nmin = 0\nmax = 3\n}" }
  }
  jobspecs = {
    for name, parts in local.parts :
    name => templatefile("job.nomad.hcl.tftpl", merge(parts, { name = name }))
  }
}

resource "nomad_job" "least" { jobspec = local.jobspecs.least }
resource "nomad_job" "periodic" { jobspec = local.jobspecs.periodic }
resource "nomad_job" "parameterized" { jobspec = local.jobspecs.parameterized }
resource "nomad_job" "scaled" { jobspec = local.jobspecs.scaled }

resource "nomad_job" "empty" {
  jobspec = local.jobspecs.empty
  hcl2 { vars = {} }
}

resource "nomad_job" "full" {
  jobspec          = local.jobspecs.full
  detach           = false
  purge_on_destroy = true
  hcl2 { vars = { tag = "revision ${var.revision}" } }
  timeouts { create = "4m" }
}

resource "nomad_job" "json" {
  json = true
  jobspec = jsonencode({
    ID   = "json"
    Meta = { revision = tostring(var.revision) }
    TaskGroups = [{
      Name  = "main"
      Count = 0
      Tasks = [{ Name = "app", Driver = "raw_exec", Config = { command = "/bin/true" } }]
    }]
  })
}
