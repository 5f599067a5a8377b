# Needs no cluster. Nothing parses the jobspec, so give the values that your conditions need.
mock_provider "nomad" {
  mock_data "nomad_job_plan" {
    defaults = {
      change = "update"
      groups = {
        main = { start = 0, restart = 7, update_in_place = 0, stop = 0, canaries = 0, unplaced = 0, unplaced_reason = "" }
      }
    }
  }
}

run "reports_restarts" {
  assert {
    condition     = module.web.restarts == 7
    error_message = "The module does not pass the forecast on."
  }
}
