# terraform show -json tfplan > tfplan.json && conftest test tfplan.json
package main

# Terraform reads a data source while it plans, so its values are under prior_state.
job_plans contains resource.values if {
	walk(input.prior_state.values.root_module, [_, resource])
	resource.type == "nomad_job_plan"
}

deny contains "This change restarts the database." if {
	some job in job_plans
	job.id == "database"
	job.groups.main.restart + job.groups.main.stop > 0
}

deny contains group.unplaced_reason if {
	some job in job_plans
	some group in job.groups
	group.unplaced > 0
}

# Terraform puts off the read if the data source depends on something that this plan changes.
deny contains message if {
	some change in input.resource_changes
	change.type == "nomad_job_plan"
	message := sprintf("%s is not known until the apply.", [change.address])
}
