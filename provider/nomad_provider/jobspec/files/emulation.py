"""Finding out from Nomad which file calls a jobspec makes, and carrying them out."""

import json
from collections.abc import Callable, Sequence

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.masking import Mask
from nomad_provider.jobspec.files import rewrite
from nomad_provider.jobspec.files.calls import CallSite, find_call_sites, may_call
from nomad_provider.jobspec.files.functions import Failure, FileCall, Value, perform
from nomad_provider.jobspec.files.record import FileDigests, record_of, short_reads
from nomad_provider.jobspec.hcl.edits import edited
from nomad_provider.jobspec.hcl.expressions import Expression, expressions_in
from nomad_provider.jobspec.hcl.syntax import Body, Token, plain_string, position
from nomad_provider.jobspec.parsing.parser_api import RejectedError, located
from nomad_provider.jobspec.parsing.probe import Probe
from nomad_provider.jobspec.source import JOBSPEC, Source, check_size, invalid

_ANY = "*"
_UNSTABLE = "Its file functions get new arguments each time that it is evaluated."


class Emulation:
    """The file calls of one parse."""

    def __init__(self, source: Source, body: Body) -> None:
        self._source, self._body = source, body
        self._sites = find_call_sites(body) if may_call(source.text) else []
        #: The jobspec, and the edits that make it use the table.
        self.text = source.text + (rewrite.DECLARATION if self._sites else "")
        self.edits = rewrite.as_lookups(self._sites)
        self._literal_calls = {call for site in self._sites if (call := site.literal_call)}
        self._results: dict[FileCall, Value | Failure] = {}
        if source.allow_fs:
            self._results = {call: perform(call) for call in self._literal_calls}

    def jobspec(self) -> str:
        return edited(self.text, self.edits, 0, len(self.text))

    def table(self) -> str:
        """Return the line of a variable file that gives the results so far."""
        if not self._sites:
            return ""
        check_size(*self._source.texts, *self._contents())
        return f"{rewrite.TABLE} = {rewrite.table(self._results)}\n"

    def record(self) -> FileDigests:
        return record_of(self._results, self._may_be_secret)

    def short_reads(self) -> frozenset[FileCall]:
        return short_reads(self._results)

    def original_column(self, line: int, column: int) -> int:
        for edit in self.edits:
            edit_line, start = position(self.text, edit.start)
            if edit_line == line and column > start:
                column = max(start, column - len(edit.text) + edit.end - edit.start)
        return column

    def resolve(self, parse: Callable[[str], Json]) -> None:
        """Fill the table, until every expression with a call is seen to succeed."""
        pending: dict[Token, list[CallSite]] = {}
        for site in self._sites:
            if isinstance(self._results.get(site.literal_call or ()), Failure | None):
                pending.setdefault(site.expression.name, []).append(site)
        # A round completes a call or an expression, unless a path changes, as with uuidv4().
        for _ in range(2 * len(self._sites) + 2):
            if not pending:
                return
            ready, waiting_locals = _next_to_evaluate(
                [sites[0].expression for sites in pending.values()], self._body
            )
            known = len(self._results)
            errors = self._probe(parse, [pending[e.name] for e in ready], waiting_locals)
            if len(self._results) > known:
                continue
            if errors[0] and all(errors):
                raise self.explain(errors[0])
            for expression, error in zip(ready, errors, strict=True):
                if not error:
                    del pending[expression.name]
        raise invalid(_UNSTABLE)

    def explain(self, error: RejectedError) -> ProviderError:
        """Return the failure of a file call that is behind an error, or else the error."""
        for site, call in rewrite.requests_in(error.words, self._sites):
            self._serve(site, call)
            if not isinstance(failure := self._results[call], Failure):
                return invalid(_UNSTABLE)
            shown = json.dumps(call[1:], ensure_ascii=False)[1:-1]
            if call not in self._literal_calls:  # a variable or a file may be sensitive
                given = [*self._source.texts[1:], *self._contents()]
                shown = "..." if self._may_be_secret(call) else Mask(given).apply(shown)
            return invalid(f"{self._at(site)}: {call[0]}({shown}): {failure.reason}.")
        return error

    def _probe(
        self,
        parse: Callable[[str], Json],
        expressions: list[list[CallSite]],
        without: list[Expression],
    ) -> list[RejectedError | None]:
        """Serve all that these calls request, and return the error of each expression."""
        probe = Probe(self.text, self._body, self.edits, without)
        for sites in expressions:
            probe.add(sites[0].expression)
        for site in (site for sites in expressions for site in sites if site.guards):
            probe.add(site.expression, list(rewrite.without_guards(site.guards)))
        errors = probe.run(parse)
        for error in filter(None, errors):
            for site, call in rewrite.requests_in(error.words, self._sites):
                self._serve(site, call)
        return errors[: len(expressions)]

    def _serve(self, site: CallSite, call: FileCall) -> None:
        if not self._source.allow_fs:
            raise ProviderError(
                "The jobspec may not use file functions",
                f"{self._at(site)}: {site.name.text}() is a filesystem function, and those are "
                "disabled. Set hcl2.allow_fs = true to let the jobspec read local files.",
                JOBSPEC,
            )
        if call not in self._results:
            self._results[call] = perform(call)

    def _contents(self) -> list[str]:
        return [result for result in self._results.values() if isinstance(result, str)]

    def _may_be_secret(self, call: FileCall) -> bool:
        return bool(self._source.secret_variables) and call not in self._literal_calls

    def _at(self, site: CallSite) -> str:
        return located(self.text, site.name.start)


def _next_to_evaluate(
    pending: list[Expression], body: Body
) -> tuple[list[Expression], list[Expression]]:
    """Return the expressions that need no pending local, and the locals that cannot be had yet.

    Of all the locals that fail Nomad reports one at random, and then evaluates nothing else.
    """
    unserved = {expression.name.text for expression in pending if expression.is_local}
    if not unserved:
        return pending, []
    every_local = [expression for expression in expressions_in(body) if expression.is_local]
    needs = {local.name.text: _locals_in(local.tokens) for local in every_local}
    # `local[var.name]` may need any local, except one that in turn needs such a choice.
    choosers = _dependents({_ANY}, needs)
    for own in needs.values():
        own |= needs.keys() - choosers if _ANY in own else set()
    blocked = _dependents(unserved, needs)
    ready = unserved - blocked or unserved  # in a cycle, Nomad says what is wrong
    waiting = unserved | blocked
    return (
        [e for e in pending if e.is_local and e.name.text in ready],
        [local for local in every_local if local.name.text in waiting],
    )


def _dependents(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    found: set[str] = set()
    while names := {name for name in needs.keys() - found if needs[name] & names}:
        found |= names
    return found


def _locals_in(tokens: Sequence[Token]) -> set[str]:
    found: set[str] = set()
    for index, token in enumerate(tokens):
        found |= _locals_in(token.children)
        if token.text == "local":
            match tokens[index + 1 : index + 3]:
                case [Token(text="."), name]:
                    found.add(name.text)
                case [Token(text="[", children=[key]), *_] if key_name := plain_string(key):
                    found.add(key_name)
                case _:
                    found.add(_ANY)
    return found
