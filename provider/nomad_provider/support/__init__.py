"""Small helpers that know neither Terraform nor Nomad."""
