"""The volume resources. `guarded` holds the rules that keep their data safe."""
