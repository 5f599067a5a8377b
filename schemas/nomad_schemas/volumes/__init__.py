"""The six volume resources, and what they have in common."""
