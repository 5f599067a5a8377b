"""Migrations and dispatches. Each task writes to a log, which shows a second run."""

from acceptance.support.jobspecs import NO_RETRIES, jobspec
from acceptance.walk.kinds.base import Kind
from acceptance.walk.outcome import Seen
from acceptance.walk.rules import WORK_RULES

#: While the workspace has a file of this name, no task finishes.
GATE = "tasks-wait"


class Work(Kind):
    edits = ("add", "remove", "change", "change", "change", "fail_once", "move", "replace")
    edits_after_plan, rules, exclusive = (), WORK_RULES, True
    runs_once = True

    def _jobspec(self, job_id, name, version, job=""):
        script = (
            f"cd {self.folder}; "
            f"if rm {name}-{version}.fail; then echo start -{version} >> {name}.log; exit 1; fi; "
            f"echo start {version} >> {name}.log; "
            f"while [ -e {GATE} ]; do sleep 0.2; done; echo done {version} >> {name}.log"
        )
        return jobspec(job_id, type="batch", script=script, group=NO_RETRIES, job=job)

    def fail_once(self, name, version):
        (self.folder / f"{name}-{version}.fail").touch()

    def look(self, name):
        if not (log := self.folder / f"{name}.log").exists():
            return None
        versions = {"start": [], "done": []}
        for event, version in map(str.split, log.read_text().splitlines()):
            versions[event].append(int(version))
        return Seen(None, None, name, starts=tuple(versions["start"]), ends=tuple(versions["done"]))


class Migrations(Work):
    type_name, path, written = "nomad_job", "/v1/job/{}", "/v1/job(s|/[^/]*)"
    naming, varying = ("jobspec",), ()
    edits = (*Work.edits, "rename", "rename", "change_keys")
    modifiers = ("unknown_name", "create_before_destroy")
    impatience = {"timeouts": {"create": "1s", "update": "1s"}}

    def arguments(self, name, content):
        return {"jobspec": self._jobspec(name, name, content.version), "run_once": True}

    def held_name(self, attributes, seen_by_name):
        return attributes["id"]

    def delete(self, name):
        self.nomad.purge_job(name)


class Dispatches(Work):
    """A rename without `moved` dispatches again, as the guide says, so the walk makes none."""

    type_name, written = "nomad_job_dispatch", "/v1/job/.*/dispatch"
    naming, varying = ("meta",), ()
    modifiers = ("create_before_destroy",)
    impatience = {"timeout": "1s"}

    def __init__(self, *places):
        super().__init__(*places)
        self.parent = f"parent-{self.folder.name}"
        takes = 'parameterized {\nmeta_required = ["name", "version"]\n}'
        text = self._jobspec(self.parent, "$NOMAD_META_name", "$NOMAD_META_version", takes)
        self.nomad.run_job(text)

    def arguments(self, name, content):
        return {"job_id": self.parent, "meta": {"name": name, "version": str(content.version)}}

    def held_name(self, attributes, seen_by_name):
        return attributes["meta"]["name"]

    def find(self, name):
        """A finished child needs no cleaning up."""
