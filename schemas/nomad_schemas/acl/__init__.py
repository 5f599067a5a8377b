"""The objects of Nomad's access control."""
