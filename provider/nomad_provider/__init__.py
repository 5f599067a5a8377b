"""A Terraform and OpenTofu provider for Nomad."""

__version__ = "4.0.0"
