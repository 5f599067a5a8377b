"""The actions, and the resources that do the same."""
