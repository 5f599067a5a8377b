"""Whether a job's allocations are healthy, and why not."""
