"""What goes into the zip: the provider, frozen with conda-forge's Python, and the notices."""
