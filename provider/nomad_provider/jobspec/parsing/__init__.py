"""Turning a jobspec and its variables into a job, with Nomad as the parser."""
