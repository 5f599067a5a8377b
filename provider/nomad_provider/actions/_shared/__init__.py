"""What several actions have in common."""
