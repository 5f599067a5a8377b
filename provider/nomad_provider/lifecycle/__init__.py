"""Validating, planning, applying and upgrading models. It knows neither gRPC nor Nomad."""
