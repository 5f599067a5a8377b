"""Nomad's parser, and its complaints in the user's terms."""

import re
from collections.abc import Callable

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.jobspec.heredocs import without_long_heredocs
from nomad_provider.jobspec.syntax import is_json

#: Nomad's name for the jobspec, and for the variables too.
FILE_NAME = "input.hcl"
_RANGE = r"input\.hcl:(\d+),(\d+)-(?:(\d+),)?(\d+)"
_BAD_VARIABLES = "unable to parse var content: "
_SLOWEST_BYTES_A_SECOND = 50_000
# What follows these summaries is made from the jobspec's text, never from a value.
_VALUE_FREE = (
    "Argument or block definition required",
    "Call to unknown function",
    "Invalid value for varfile variable",
    "Missing ",
    "Unclosed ",
    "Unset variable",
    "Unsupported argument",
    "Unsupported block type",
)


class RejectedError(ProviderError):
    """Nomad could not parse the text. Its words may quote any value, so they are not shown raw."""

    def __init__(self, words: str, jobspec_lines: int) -> None:
        super().__init__("Nomad could not parse the job")
        self.words = words.removeprefix("Failed to parse job: ").removeprefix(_BAD_VARIABLES)
        self._jobspec_lines = jobspec_lines

    @property
    def blames_variables(self) -> bool:
        first = re.search(_RANGE, self.words)
        return first is not None and int(first[1]) > self._jobspec_lines

    @property
    def is_abridged(self) -> bool:
        return self.words.endswith("other diagnostic(s)")

    def explain(
        self,
        name_variable_line: Callable[[int], str],
        original_column: Callable[[int, int], int] = lambda _, column: column,
        *,
        hide_values: bool = False,
    ) -> str:
        """Return Nomad's words, with each position as the user knows it."""

        def locate(found: re.Match[str]) -> str:
            line, last_line = int(found[1]), int(found[3] or found[1])
            if line > self._jobspec_lines:
                return name_variable_line(line - self._jobspec_lines)
            start = original_column(line, int(found[2]))
            end = original_column(last_line, int(found[4]))
            return f"{FILE_NAME}:{line},{start}-{f'{last_line},' if found[3] else ''}{end}"

        complaints = re.split(r"\n(?=input\.hcl:|<nil>: )", self.words)
        shown = map(_without_values, complaints) if hide_values else complaints
        return re.sub(_RANGE, locate, "\n".join(shown)).replace("<nil>: ", "")


def parse_hcl(nomad: Nomad, hcl: str, variables: str = "", *, canonicalize: bool = False) -> Json:
    """Parse a jobspec with the text of a variables file."""
    # Blank lines put the variables past the jobspec's end, so a line number tells the two apart.
    lines = hcl.count("\n") + 1
    if is_json(variables):
        variables = variables.replace("{", "{" + "\n" * lines, 1)
    elif variables:
        variables = "\n" * lines + variables
    body = {
        "JobHCL": without_long_heredocs(hcl),
        "Variables": variables,
        "Canonicalize": canonicalize,
    }
    seconds = 60 + (len(hcl) + len(variables)) / _SLOWEST_BYTES_A_SECOND
    try:
        # The job's namespace is not known yet, and "*" accepts a token that may parse in any.
        job: Json = nomad.ask("/v1/jobs/parse", body=body, seconds=seconds, namespace="*")
    except NomadError as error:
        if error.status != 400 or not error.says("Failed to parse job", "Job spec is empty"):
            raise
        raise RejectedError(error.text, lines) from None
    return job


def _without_values(complaint: str) -> str:
    head = complaint.partition("; ")[0]
    if head.rpartition(": ")[2].startswith(_VALUE_FREE):
        return complaint
    return f"{head}. (The details are left out, since they may quote a secret variable.)"
