"""Text and variables to a job, and comparing jobs. A job is plain JSON throughout."""
