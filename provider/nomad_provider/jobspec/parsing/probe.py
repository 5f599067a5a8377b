"""Having Nomad evaluate expressions outside their job, where no error can get lost.

In a job, Nomad discards the errors of a group's vault and secret blocks, reports one error of all
the drivers' configs, and panics at a duration that fails. A probe has the jobspec's variables and
locals, and a job of its own that only lists the expressions.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from nomad_provider.client import Json
from nomad_provider.jobspec.hcl.edits import Edit, edited
from nomad_provider.jobspec.hcl.expressions import Expression
from nomad_provider.jobspec.hcl.syntax import Body, MalformedError, Token, outline
from nomad_provider.jobspec.parsing.parser_api import RejectedError, line_of

# The last expression always fails, which shows that Nomad got as far as evaluating them.
_LAST = "the_end_of_the_probe"


class Probe:
    def __init__(
        self, text: str, body: Body, edits: Sequence[Edit] = (), without: Iterable[Expression] = ()
    ) -> None:
        """`edits` apply throughout and keep every line's number. `without` lists locals."""
        self._text, self._edits = text, edits
        spans = [(job.type.start, job.end) for job in body.blocks_of("job")]
        spans += ((local.name.start, local.tokens[-1].end) for local in without)
        blanks = [Edit(start, end, "\n" * text.count("\n", start, end)) for start, end in spans]
        self._pieces = [edited(text, [*edits, *blanks], 0, len(text))]
        #: For each line of the probe: the jobspec's line, and the number of the expression.
        self._origins = [(line, -1) for line in range(1, text.count("\n") + 2)]
        self._count = 0
        self._counted = (0, 1)
        self._write('job "probe" {\ndatacenters = [[', 1, -1)

    def add(self, expression: Expression, edits: Sequence[Edit] = ()) -> None:
        line = self._line_at(expression.name.start)
        for iterator, for_each in expression.loops:
            self._write(f"[for {iterator} in [for key, value in (", line, self._count)
            self._copy(for_each, ())
            self._write(") : { key = key, value = value }] :", line, self._count)
        self._copy(expression.tokens, edits)
        self._write("]" * len(expression.loops) + ",", line, self._count)
        self._count += 1

    def run(self, parse: Callable[[str], Json]) -> list[RejectedError | None]:
        """Return each expression's error, with the positions that it has in the jobspec."""
        self._write(f"{_LAST}()], []][1]\n}}\n", 1, -1)
        complaints: list[list[str]] = [[] for _ in range(self._count)]
        try:
            parse("\n".join(self._pieces))
        except RejectedError as error:
            if _LAST not in error.words:
                raise error.moved(self._jobspec_line) from None
            for complaint in error.complaints:
                if (number := self._origin(line_of(complaint))[1]) >= 0:
                    complaints[number].append(complaint)
        # An expression that a dynamic block repeats fails in the same words many times.
        errors = ("\n".join(dict.fromkeys(own)) for own in complaints)
        lines = len(self._origins)
        return [RejectedError(e, lines).moved(self._jobspec_line) if e else None for e in errors]

    def _jobspec_line(self, line: int) -> int:
        return self._origin(line)[0]

    def _origin(self, line: int) -> tuple[int, int]:
        return self._origins[min(line, len(self._origins)) - 1]

    def _line_at(self, offset: int) -> int:
        """Count on from the last offset, since counting from the top would be quadratic."""
        last, line = self._counted
        line += self._text.count("\n", last, offset) - self._text.count("\n", offset, last)
        self._counted = offset, line
        return line

    def _copy(self, tokens: Sequence[Token], edits: Sequence[Edit]) -> None:
        start, end = tokens[0].start, tokens[-1].end
        margin = " " * (start - self._text.rfind("\n", 0, start) - 1)
        copy = margin + edited(self._text, [*self._edits, *edits], start, end)
        self._write(copy, self._line_at(start), self._count)

    def _write(self, text: str, line: int, number: int) -> None:
        self._pieces.append(text)
        self._origins += ((line + n, number) for n in range(text.count("\n") + 1))


def raise_hidden_error(
    parse: Callable[[str], Json],
    text: str,
    suspects_in: Callable[[Body], Iterable[Expression]],
    edits: Sequence[Edit] = (),
) -> None:
    """Raise the error of the first suspect that fails, if one does."""
    with suppress(MalformedError):
        probe = Probe(text, body := outline(text), edits)
        for expression in suspects_in(body):
            probe.add(expression)
        for error in filter(None, probe.run(parse)):
            raise error
