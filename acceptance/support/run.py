"""What one CLI command printed with -json."""

import json

from nomad_provider.lifecycle.apply import MISPREDICTED

CREATE, UPDATE, REPLACE, DELETE, NO_CHANGE = "create", "update", "replace", "delete", "noop"
# No test may see these, whatever else it expects.
_NEVER = (
    "Provider produced",
    "Provider returned invalid",
    "Unexpected failure in the provider",
    MISPREDICTED,
)
_PROVIDER_DIED = "Plugin did not respond"


class Run:
    def __init__(self, exit_code, stdout, stderr, *, killed=False):
        self.exit_code = exit_code
        self.output = stdout + stderr
        self.events = [json.loads(line) for line in stdout.splitlines() if line.startswith('{"@')]
        #: The planned action by address. Unchanged resources and test scaffolding are left out.
        self.actions = {
            change["resource"]["addr"]: change["action"]
            for change in self._of("planned_change", "change")
            if change["action"] not in (NO_CHANGE, "read", "move", "import", "open")
            and not change["resource"]["addr"].startswith("terraform_data.late_")
        }
        self.errors = self._diagnostics("error")
        self.warnings = self._diagnostics("warning")
        for text in _NEVER if killed else (*_NEVER, _PROVIDER_DIED):
            assert text not in self.errors + self.warnings, self.errors + self.warnings
        assert "Traceback" not in self.output, self.output

    def _of(self, kind, key):
        return [event[key] for event in self.events if event.get("type") == kind]

    def _diagnostics(self, severity):
        found = (d for d in self._of("diagnostic", "diagnostic") if d["severity"] == severity)
        return "\n".join(f"{d['summary']}: {d['detail']}" for d in found)

    def succeeded(self):
        assert self.exit_code == 0, self.errors or self.output
        return self

    def failed(self, *fragments):
        assert self.exit_code == 1, f"expected a failure; planned {self.actions}"
        for fragment in fragments:
            assert fragment in self.errors, self.errors or self.output
        return self
