"""File calls rewritten so that Nomad, which has no access to the files, can evaluate them.

Each call becomes a lookup in a table, which is passed as one more variable. A call that is not in
the table fails with an error that spells out its evaluated arguments: a request.
"""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nomad_provider.jobspec.files.calls import CallSite
from nomad_provider.jobspec.files.functions import Call, Failure, Value
from nomad_provider.jobspec.syntax import Attribute, Body, descendants, position, quoted

TABLE = "_file_function_results"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Rewrite:
    def __init__(self, text: str, body: Body, sites: Sequence[CallSite]) -> None:
        self._text, self._body, self._sites = text, body, sites
        self._edits = sorted(edit for n, site in enumerate(sites) for edit in _lookup(n, site))

    def jobspec(self, extra: Sequence[Edit] = ()) -> str:
        """Return the rewritten text. Without further edits, every line keeps its number."""
        pieces: list[str] = []
        at = 0
        # Insertions come first, then the widest edit, which swallows those inside it.
        for edit in sorted(
            [*extra, *self._edits], key=lambda e: (e.start, e.end > e.start, -e.end)
        ):
            if edit.start >= at:
                pieces += self._text[at : edit.start], edit.text
                at = edit.end
        declaration = f'\nvariable "{TABLE}" {{}}\n' if self._sites else ""
        return "".join([*pieces, self._text[at:], declaration])

    def probe(self, site: CallSite) -> str:
        """Return a variant in which nothing can hide the requests of this call."""
        value = site.attribute.value
        # Of a driver's config Nomad reports one error, but a failing try() lists all of its own.
        start, end = value[0].start, value[-1].end
        edits = [Edit(start, start, "try("), Edit(end, end, "\n)")]
        for guard in site.guards:
            result = "\n, true][1]" if guard.name.text == "can" else "\n][0]"
            edits.append(Edit(guard.name.start, guard.argument_start, "["))
            edits.append(Edit(guard.argument_end, guard.end, result))
        if site.is_local:
            edits += self._only_needed_by(site.attribute)
        return self.jobspec(edits)

    def requests(self, error: str) -> Iterator[tuple[CallSite, Call]]:
        for number, key in re.findall(rf'"{TABLE}:(\d+):([^"]*)"', error):
            site = self._sites[int(number)]
            yield site, tuple(base64.b64decode(key).decode().split("\0", site.arity))

    def original_column(self, line: int, column: int) -> int:
        for edit in self._edits:
            edit_line, start = position(self._text, edit.start)
            if edit_line == line and column > start:
                column = max(start, column - len(edit.text) + edit.end - edit.start)
        return column

    def _only_needed_by(self, local: Attribute) -> Iterator[Edit]:
        """Remove whatever a local does not need: of all that fail, Nomad reports one at random."""
        blocks = self._body.blocks_of("locals")
        others = {other.name.text: other for block in blocks for other in block.body.attributes}
        needed = [others.pop(local.name.text)]
        while needed:
            words = {token.text.strip('"') for token in descendants(needed.pop().value)}
            needed += (others.pop(name) for name in words & others.keys())
        yield from (Edit(name.start, value[-1].end, "") for name, value in others.values())
        yield from (Edit(job.type.start, job.end, "") for job in self._body.blocks_of("job"))


def table(results: Mapping[Call, Value | Failure]) -> str:
    """Return the table as HCL. A failed call is left out, so it fails where it is made."""
    entries = (
        f'"{_key(call)}" = {_hcl(result)}'
        for call, result in results.items()
        if not isinstance(result, Failure)
    )
    return f"{{{', '.join(entries)}}}"


def _lookup(number: int, site: CallSite) -> Iterator[Edit]:
    name, arguments = site.name, site.arguments
    pattern = quoted(name.text + "\0%s" * site.arity)
    request = f'parseint("{TABLE}:{number}:${{key}}", 10)'
    result = f"var.{TABLE}[can(var.{TABLE}[key]) ? key : {request}]"
    if name.text == "fileset":
        result = f"convert({result}, set(string))"
    yield Edit(name.start, name.end, "[for key in [base64encode(format")
    yield Edit(arguments.start, arguments.start + 1, f"({pattern}, ")
    yield Edit(arguments.end - 1, arguments.end, f"))] : {result}][0]")


def _key(call: Call) -> str:
    return base64.b64encode("\0".join(call).encode()).decode()


def _hcl(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(quoted, value))}]"
    return quoted(value) if isinstance(value, str) else str(value).lower()
