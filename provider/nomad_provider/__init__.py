"""A Terraform and OpenTofu provider for Nomad."""

__version__ = "3.2.0"
