"""The managed resources, one module or package each."""
