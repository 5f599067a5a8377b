"""The ephemeral resources, one module each."""
