"""What the types are built on: their base classes, the catalog of them, and their session."""
