"""One job that holds one large template."""

import time

from acceptance.performance.measures import APPLY, NO_OP_PLAN, cost, peak_megabytes

_LINE = "listen = 127.0.0.1:8080 # a line of fifty bytes..\n"
_JOBSPEC = """
job "large-{megabytes}" {{
  group "main" {{
    count = 0
    task "app" {{
      driver = "raw_exec"
      config {{ command = "true" }}
      template {{
        destination = "local/large"
        data        = <<EOT
{text}EOT
      }}
    }}
  }}
}}
"""


def table(fleets):
    yield "Jobspec", "First apply", "The provider's peak memory", "Plan without changes"
    yield ("---",) * 4
    for megabytes in (1, 5, 10, 16):
        workspace = fleets.initialised('resource "nomad_job" "large" { jobspec = file("job") }')
        text = _LINE * (megabytes * 10**6 // len(_LINE))
        workspace.write(_JOBSPEC.format(megabytes=megabytes, text=text), "job")
        start = time.perf_counter()
        peak = peak_megabytes(workspace, *APPLY)
        seconds = time.perf_counter() - start
        plan = cost(workspace, *NO_OP_PLAN)
        yield f"{megabytes} MB", f"{seconds:.1f} s", f"{peak:.0f} MB", f"{plan.seconds:.1f} s"
