"""Every Terraform object, declared once: types, API names and documentation. No I/O."""
