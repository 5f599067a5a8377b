"""What several resource types share."""
