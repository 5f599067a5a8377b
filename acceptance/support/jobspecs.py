"""Small jobs that run real tasks."""

import json

#: Deployments succeed at once, and a task that fails is given up on within seconds.
QUICK_UPDATE = 'min_healthy_time = "10ms"\nhealthy_deadline = "2m"\nprogress_deadline = "3m"'
NO_RETRIES = (
    'restart {\nattempts = 0\nmode = "fail"\n}\nreschedule {\nattempts = 0\nunlimited = false\n}'
)
NOWHERE = 'constraint {\nattribute = "${attr.kernel.name}"\nvalue = "plan9"\n}'


def jobspec(
    name, *, type="service", script="exec sleep 3600", count=1, memory=16, update="", **extra
):
    """`extra` adds HCL: `top` before the job, or inside the `job`, its `group` or its `task`."""
    top, job, group, task = (extra.pop(part, "") for part in ("top", "job", "group", "task"))
    assert not extra
    if type == "service":
        job += f"\nupdate {{\n{QUICK_UPDATE}\n{update}\n}}"
    return f"""{top}
job "{name}" {{
  type = "{type}"
  {job}
  group "main" {{
    count = {count}
    {group}
    task "app" {{
      driver = "raw_exec"
      {task}
      config {{
        command = "/bin/sh"
        args    = ["-c", {json.dumps(script)}]
      }}
      resources {{
        cpu    = 10
        memory = {memory}
      }}
      logs {{
        disabled = true
      }}
    }}
  }}
}}
"""


def idle(name, **parts):
    """A job for tests of what Nomad stores, which need not pay for a task."""
    return jobspec(name, count=0, **parts)


def env(value):
    return f'env {{\nVALUE = "{value}"\n}}'
