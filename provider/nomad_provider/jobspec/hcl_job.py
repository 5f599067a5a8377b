"""An HCL jobspec to a job, with Nomad as the parser."""

import json
import re

from nomad_provider.client import Json, Nomad
from nomad_provider.errors import ProviderError
from nomad_provider.jobspec import files, json_job, variables
from nomad_provider.jobspec.files.calls import CallSite, find_call_sites, may_call
from nomad_provider.jobspec.files.functions import Call, Failure, Value, perform
from nomad_provider.jobspec.files.record import record_of
from nomad_provider.jobspec.files.rewrite import TABLE, Rewrite, table
from nomad_provider.jobspec.parser_api import FILE_NAME, RejectedError, parse_hcl
from nomad_provider.jobspec.source import JOBSPEC, VARS, Source, check_size, invalid
from nomad_provider.jobspec.syntax import Body, MalformedError, is_json, outline, position

# Only a path that is new each time, as with uuidv4(), comes near this.
_MOST_ROUNDS = 500


class HclJob:
    """One parse. It asks Nomad again for as long as the jobspec requests more files."""

    def __init__(self, nomad: Nomad, source: Source) -> None:
        self._nomad, self._source = nomad, source
        self._values = {**source.variables, **source.secret_variables}
        self._assignments: dict[str, str] = {}
        self._sites: list[CallSite] = []
        self._rewrite = Rewrite(source.text, Body((), ()), ())
        self._results: dict[Call, Value | Failure] = {}
        self._literal_calls: set[Call] = set()

    def parse(self) -> tuple[Json, Json, files.Record]:
        """Return the job, its canonical form and the record of what it read."""
        try:
            self._prepare()
            job = self._resolve()
            canonical = self._parse_hcl(self._rewrite.jobspec(), canonicalize=True)
        except RejectedError as error:
            raise self._explain(error) from None
        return job, canonical, record_of(self._results, self._may_be_secret)

    def _prepare(self) -> None:
        text = self._source.text
        if json_job.is_job(text):
            raise invalid("It is a job in the API's JSON format. Set json = true.")
        if not self._values and not may_call(text):
            return
        try:
            body, declared = self._outline()
        except MalformedError as error:
            self._parse_hcl(text)
            raise invalid(f"{self._at(error.offset)}: This is nested too deeply.") from None
        self._assignments = variables.assignments(self._nomad, self._values, declared)
        self._sites = find_call_sites(body)
        if self._source.allow_fs:
            self._rewrite = Rewrite(text, body, self._sites)
            self._literal_calls = {call for site in self._sites if (call := site.literal_call)}
            self._results = {call: perform(call) for call in self._literal_calls}
        elif guarded := [site for site in self._sites if site.guards]:
            raise self._forbidden(guarded[0])  # Nomad would take the fallback without a word

    def _outline(self) -> tuple[Body, dict[str, variables.Declaration]]:
        text = self._source.text
        if is_json(text):
            if may_call(text.partition("${")[2]):
                raise invalid("File functions work in HCL's native syntax, not in its JSON form.")
            return Body((), ()), variables.declared_in_json(text)
        body = outline(text)
        if not body.blocks_of("job"):
            raise invalid("It has no job block.")
        return body, variables.declared_in(text, body)

    def _resolve(self) -> Json:
        for _ in range(_MOST_ROUNDS):
            known = len(self._results)
            try:
                job = self._parse_hcl(self._rewrite.jobspec())
            except RejectedError as error:
                if not self._source.allow_fs:
                    raise
                failed = self._answer(error)
                if len(self._results) == known:
                    failed += self._probe([s for s in self._sites if s.guards or s.is_local])
                if len(self._results) == known:
                    raise self._unreadable(*failed[0]) if failed else error from None
            else:
                self._probe([s for s in self._sites if s.guards and not s.literal_call])
                if len(self._results) == known:
                    return job
        raise invalid("Its file functions get new arguments each time that it is evaluated.")

    def _probe(self, sites: list[CallSite]) -> list[tuple[CallSite, Call]]:
        """Answer the requests that these calls may make unseen. Return the unguarded failures."""
        failed = []
        for site in sites:
            known = len(self._results)
            try:
                self._parse_hcl(self._rewrite.probe(site))
            except RejectedError as error:
                failures = self._answer(error)
                if not site.guards:
                    failed += failures
                # This failure may hide the requests of the block's other repetitions.
                hides_more = "dynamic" in site.within and error.is_abridged
                if site.guards and hides_more and len(self._results) == known:
                    raise invalid(
                        f"{self._at(site.name.start)}: In a config that a dynamic block repeats, "
                        "try() and can() cannot skip a file. Test for it with fileexists()."
                    ) from None
        return failed

    def _answer(self, error: RejectedError) -> list[tuple[CallSite, Call]]:
        """Carry out the requests in an error, and return those that fail."""
        requests = list(self._rewrite.requests(error.words))
        self._results |= {c: perform(c) for _, c in requests if c not in self._results}
        return [(s, call) for s, call in requests if isinstance(self._results[call], Failure)]

    def _parse_hcl(self, hcl: str, *, canonicalize: bool = False) -> Json:
        text = "".join(f"{name} = {value}\n" for name, value in self._assignments.items())
        if self._sites and self._source.allow_fs:
            contents = (result for result in self._results.values() if isinstance(result, str))
            check_size(self._source.text, *self._values.values(), *contents)
            text += f"{TABLE} = {table(self._results)}\n"
        return parse_hcl(self._nomad, hcl, text, canonicalize=canonicalize)

    def _may_be_secret(self, call: Call) -> bool:
        return bool(self._source.secret_variables) and call not in self._literal_calls

    def _at(self, offset: int) -> str:
        return "{}:{},{}".format(FILE_NAME, *position(self._source.text, offset))

    def _forbidden(self, site: CallSite) -> ProviderError:
        return ProviderError(
            "The jobspec may not use file functions",
            f"{self._at(site.name.start)}: {site.name.text}() is a filesystem function, and those "
            "are disabled. Set hcl2.allow_fs = true to let the jobspec read local files.",
            JOBSPEC,
        )

    def _unreadable(self, site: CallSite, call: Call) -> ProviderError:
        failure = self._results[call]
        assert isinstance(failure, Failure)
        shown = (
            "..." if self._may_be_secret(call) else json.dumps(call[1:], ensure_ascii=False)[1:-1]
        )
        return invalid(f"{self._at(site.name.start)}: {call[0]}({shown}): {failure.reason}.")

    def _explain(self, error: RejectedError) -> ProviderError:
        if self._sites and not self._source.allow_fs:
            # A local that fails can be hidden by the failure of one that uses it.
            hidden = "Unsupported attribute" in error.words and any(s.is_local for s in self._sites)
            if hidden or "filesystem function" in error.words:
                return self._forbidden(self._sites[0])
        names = [n for n, value in self._assignments.items() for _ in value.split("\n")]
        detail = error.explain(
            lambda line: f"var.{names[min(line, len(names)) - 1]}" if names else FILE_NAME,
            self._rewrite.original_column,
            hide_values=bool(self._source.secret_variables),
        )
        if "Invalid expression" in detail and re.search(r"<<-?\w+[ \t]+\n", self._source.text):
            detail += "\n\nA heredoc's opening marker must end its line, with no space after it."
        return invalid(detail, VARS if error.blames_variables else JOBSPEC)
