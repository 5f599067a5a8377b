"""`make bench`: the zip beside the Go provider, or beside the null provider, which does no work."""
