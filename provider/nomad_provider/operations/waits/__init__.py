"""Waiting for one version of a job, and reporting how the wait goes."""
