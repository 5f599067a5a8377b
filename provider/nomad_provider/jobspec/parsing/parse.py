"""A source to a job."""

import json
from typing import NamedTuple

from nomad_provider.client import Json, Nomad
from nomad_provider.jobspec.files.calls import calls_outside_task_texts
from nomad_provider.jobspec.files.functions import FileCall
from nomad_provider.jobspec.files.record import FileDigests, files_changed
from nomad_provider.jobspec.parsing import json_job
from nomad_provider.jobspec.parsing.defaults import Defaults, fetch_defaults, with_defaults
from nomad_provider.jobspec.source import Source, check_size, clean
from nomad_provider.jobspec.walk import copied
from nomad_provider.support.recent import Recent


class Parsed(NamedTuple):
    #: What to register, fields unknown to this provider included. `Namespace`, `Priority`, and the
    #: `Count` and `Min` of a group with `Scaling` are null if left out. Others may be filled in.
    job: Json
    #: What to compare: the job with all of Nomad's defaults filled in.
    canonical: Json
    #: What `files_changed` needs. It is JSON, and holds no file's contents.
    files: FileDigests
    #: The calls that gave so little text that a quick digest would let it be guessed.
    short_reads: frozenset[FileCall] = frozenset()
    #: A file may decide the job's groups or constraints.
    is_shaped_by_files: bool = False


class Parser:
    """Parses for one provider block during one run, and remembers the latest results."""

    def __init__(self, nomad: Nomad) -> None:
        self.nomad = nomad
        self._parsed = Recent[Parsed]()
        self._defaults: dict[str, Defaults] = {}

    def parse(self, source: Source) -> Parsed:
        key = json.dumps(source)
        parsed = self._parsed.get(key)
        # Another resource of the same run may have written a file.
        if parsed is None or files_changed(parsed.files):
            parsed = self._parse(source)
        self._parsed.put(key, parsed)
        return parsed._replace(job=copied(parsed.job), canonical=copied(parsed.canonical))

    def defaults(self, job_type: str) -> Defaults:
        if job_type not in self._defaults:
            self._defaults[job_type] = fetch_defaults(self.nomad, job_type)
        return self._defaults[job_type]

    def _parse(self, source: Source) -> Parsed:
        parsed = self._from_json(source.text) if source.is_json else self._from_hcl(source)
        # To register, an empty region is as good as none. Nomad's validation alone refuses it.
        if not parsed.canonical.get("Region"):
            parsed.job["Region"], parsed.canonical["Region"] = None, "global"
        return parsed

    def _from_json(self, text: str) -> Parsed:
        job = json_job.decode(text)
        return Parsed(job, with_defaults(job, self.defaults(job.get("Type") or "service")), [])

    def _from_hcl(self, source: Source) -> Parsed:
        from nomad_provider.jobspec.parsing.hcl_job import HclJob  # an unchanged job is not parsed

        check_size(*source.texts)
        hcl = HclJob(self.nomad, source._replace(text=clean(source.text)))
        may_set = any(word in source.text for word in ("namespace", "priority", "scaling"))
        plain = self.nomad.meanwhile(lambda: hcl.parse(canonicalize=False)) if may_set else None
        canonical = hcl.parse(canonicalize=True)
        job = _with_left_out_unset(canonical, plain.result() if plain else {})
        files = hcl.files.record()
        is_shaped = bool(files and hcl.body and calls_outside_task_texts(hcl.body))
        return Parsed(job, canonical, files, hcl.files.short_reads(), is_shaped)


def _with_left_out_unset(canonical: Json, plain: Json) -> Json:
    """Return a copy in which a namespace, priority, count or minimum that was left out is null.

    The plain job itself would not do, since uuidv4() gives each parse another value.
    """
    job = copied(canonical)
    job.update({key: None for key in ("Namespace", "Priority") if plain.get(key) is None})
    for group, own in zip(job["TaskGroups"] or (), plain.get("TaskGroups") or (), strict=False):
        if group["Scaling"] and own["Count"] is None:
            group["Count"] = None
        if group["Scaling"] and (own["Scaling"] or {}).get("Min") is None:
            group["Scaling"]["Min"] = None
    return job
