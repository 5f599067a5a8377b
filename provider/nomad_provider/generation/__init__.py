"""Configuration that is generated for an object which exists already."""
