"""Turning a job that Nomad has stored back into text."""
