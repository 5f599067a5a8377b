"""Telling whether two jobs, or two jobspecs, are the same."""
