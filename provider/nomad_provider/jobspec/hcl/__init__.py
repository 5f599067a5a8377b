"""Reading and editing HCL text, without Nomad. Nothing here evaluates it."""
