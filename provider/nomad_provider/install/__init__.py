"""Making the provider available to `init` without a registry."""
