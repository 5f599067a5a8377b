"""Migrations, dispatches and releases. Each task writes to a log, which shows a second run."""

import json

from acceptance.support.jobspecs import NO_RETRIES, jobspec
from acceptance.walk import rules
from acceptance.walk.cluster import WORK_POOL
from acceptance.walk.kinds.base import Kind
from acceptance.walk.kinds.objects import Jobs
from acceptance.walk.outcome import Seen

#: While the workspace has a file of this name, no task finishes.
GATE = "tasks-wait"
_IN_WORK_POOL = f'node_pool = "{WORK_POOL}"'


def logging_script(folder, name, version, gate=GATE):
    if_killed = "[ -e $NOMAD_ALLOC_ID.killed ] && exit 1"
    return (
        f"cd {folder}; {if_killed}; "
        f"if rm {name}-{version}.fail; then echo start -{version} >> {name}.log; exit 1; fi; "
        f"echo start {version} >> {name}.log; "
        f"while [ -e {gate} ]; do sleep 0.2; done; {if_killed}; "
        f"echo done {version} >> {name}.log"
    )


def prestart(script):
    """Return a task that keeps its allocation from being healthy until the script has ended."""
    return (
        'task "first" {\ndriver = "raw_exec"\nlifecycle {\nhook = "prestart"\n}\n'
        f'config {{\ncommand = "/bin/sh"\nargs = ["-c", {json.dumps(script)}]\n}}\n'
        "logs {\ndisabled = true\n}\n}"
    )


def mark_killed_runs(folder, allocations):
    """Work that died with its node may start again. A task that was just starting has to end."""
    for allocation in allocations:
        (folder / f"{allocation['ID']}.killed").touch()
    for log in folder.glob("*.log"):
        if log.read_text().split()[-2:-1] == ["start"]:
            log.write_text(f"{log.read_text()}start 0\n")


class Work(Kind):
    edits = ("add", "remove", "change", "change", "change", "fail_once", "move", "replace")
    edits += ("rename", "change_keys")
    edits_after_plan, rules, exclusive = (), rules.WORK_RULES, True
    runs_tasks = runs_once = True

    def __init__(self, *places):
        super().__init__(*places)
        assert self.cluster.work_node

    def _jobspec(self, job_id, name, version, job=""):
        script, job = logging_script(self.folder, name, version), f"{_IN_WORK_POOL}\n{job}"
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
    modifiers = ("unknown_name", "create_before_destroy")
    impatience = {"timeouts": {"create": "1s", "update": "1s"}}

    def arguments(self, name, content):
        return {"jobspec": self._jobspec(name, name, content.version), "run_once": True}

    def held_name(self, attributes, seen_by_name):
        return attributes["id"]

    def delete(self, name):
        self.nomad.purge_job(name)


class Releases(Migrations):
    """Services whose deployments the apply waits for."""

    edits = ("add", "remove", "change", "change", "change", "move", "rename", "replace", "taint")
    rules, runs_once = rules.RELEASE_RULES, False

    def arguments(self, name, content):
        job = f'{_IN_WORK_POOL}\nmeta {{\nversion = "{content.version}"\n}}'
        group = prestart(logging_script(self.folder, name, content.version))
        return {"jobspec": jobspec(name, job=job, group=group), "detach": False}

    def look(self, name):
        job, log = Jobs(self.cluster, self.folder).look(name), super().look(name)
        return job and job._replace(ends=log.ends if log else ())


class Dispatches(Work):
    type_name, written = "nomad_job_dispatch", "/v1/job/.*/dispatch"
    naming, varying = ("meta",), ()
    modifiers = ("create_before_destroy",)
    impatience = {"timeout": "1s"}

    def __init__(self, *places):
        super().__init__(*places)
        self.parent = self.clue = f"parent-{self.folder.name}"
        takes = 'parameterized {\nmeta_required = ["name", "version"]\n}'
        text = self._jobspec(self.parent, "$NOMAD_META_name", "$NOMAD_META_version", takes)
        self.nomad.run_job(text)

    def arguments(self, name, content):
        return {"job_id": self.parent, "meta": {"name": name, "version": str(content.version)}}

    def held_name(self, attributes, seen_by_name):
        return attributes["meta"]["name"]

    def held_version(self, attributes):
        return int(attributes["meta"]["version"])

    def find(self, name):
        """A finished child needs no cleaning up."""
