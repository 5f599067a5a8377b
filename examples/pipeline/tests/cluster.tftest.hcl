# Applies the configuration to the cluster at NOMAD_ADDR, and destroys it afterwards.
run "deploys" {
  assert {
    condition     = module.web.deployment_status == "successful"
    error_message = "The service did not become healthy."
  }
}

run "a_release_restarts_only_web" {
  command = plan

  variables {
    release = "2"
  }

  assert {
    condition     = [module.web.restarts, module.database.restarts] == [1, 0]
    error_message = "The release reaches the wrong tasks."
  }
}
