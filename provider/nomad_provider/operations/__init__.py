"""What resources and actions both do to a cluster: following a job, dispatching and draining."""
