"""The promises of docs/guides/switching.md."""

#: Requests that change Nomad. To parse or plan a job is a PUT too, but changes nothing.
WRITES = r"(?!GET|\w+ /v1/(jobs/parse|job/.*/plan|validate/job)).*"
