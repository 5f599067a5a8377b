"""An HCL jobspec to a job, with Nomad as the parser."""

import re

from nomad_provider.client import Json, Nomad
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.files.calls import may_call
from nomad_provider.jobspec.files.emulation import Emulation
from nomad_provider.jobspec.hcl.expressions import expressions_in
from nomad_provider.jobspec.hcl.heredocs import without_long_heredocs
from nomad_provider.jobspec.hcl.syntax import Body, MalformedError, is_json, outline
from nomad_provider.jobspec.parsing import json_job, variables
from nomad_provider.jobspec.parsing.parser_api import CrashError, RejectedError, located, parse_hcl
from nomad_provider.jobspec.parsing.probe import raise_hidden_error
from nomad_provider.jobspec.parsing.var_files import Assignment
from nomad_provider.jobspec.source import JOBSPEC, Source, invalid
from nomad_provider.support.encodings import odd_character


class HclJob:
    """A jobspec with its variables and files gathered, ready for Nomad's parser."""

    def __init__(self, nomad: Nomad, source: Source) -> None:
        self._nomad, self._source = nomad, source
        self._assignments: dict[str, Assignment] = {}
        self.files = Emulation(source, Body((), ()))
        #: None unless the jobspec is in native syntax, and has values or file calls.
        self.body: Body | None = None
        try:
            self._prepare()
        except RejectedError as error:
            raise self._explain(error) from None
        self._jobspec = without_long_heredocs(self.files.jobspec())  # once, for every parse

    def parse(self, *, canonicalize: bool) -> Json:
        try:
            try:
                return self._parse(self._jobspec, canonicalize=canonicalize)
            except CrashError:
                raise_hidden_error(self._parse, self.files.text, expressions_in, self.files.edits)
                raise
        except RejectedError as error:
            explained = self.files.explain(error)
            raise self._explain(error) if explained is error else explained from None

    def _prepare(self) -> None:
        source, text = self._source, self._source.text
        if json_job.is_job(text):
            raise invalid("It is a job in the API's JSON format. Set json = true.")
        has_values = bool(source.variables or source.secret_variables or source.var_files)
        if not has_values and not may_call(text):
            return
        try:
            self.body = None if is_json(text) else outline(text)
            declared = variables.declared(text)
        except MalformedError as error:
            self._parse(text)
            raise invalid(f"{located(text, error.offset)}: This is nested too deeply.") from None
        if not self.body and may_call(text.partition("${")[2]):
            raise invalid("File functions work in HCL's native syntax, not in its JSON form.")
        if self.body and not self.body.blocks_of("job"):
            raise invalid("It has no job block.")
        self._assignments = variables.assignments(self._nomad, source, declared)
        if self.body:
            self.files = Emulation(source, self.body)
            self.files.resolve(self._parse)

    def _parse(self, hcl: str, *, canonicalize: bool = False) -> Json:
        values = variables.as_file(self._assignments) + self.files.table()
        return parse_hcl(self._nomad, hcl, values, canonicalize=canonicalize)

    def _explain(self, error: RejectedError) -> ProviderError:
        detail = error.explain(
            lambda line: variables.origin(self._assignments, line)[0],
            self.files.original_column,
            has_secrets=bool(self._source.secret_variables),
        )
        if "Invalid expression" in detail and re.search(r"<<-?\w+[ \t]+\n", self._source.text):
            detail += "\n\nA heredoc's opening marker must end its line, with no space after it."
        if "Invalid character" in detail:
            try:
                outline(self._source.text)
            except MalformedError as malformed:
                detail += f" {odd_character(self._source.text, malformed.offset)}"
        line = error.variables_line
        return invalid(detail, variables.origin(self._assignments, line)[1] if line else JOBSPEC)
