"""`make bench`: the zip against Go's null provider, which shows what Terraform itself costs."""
