"""Nomad's parser, and its complaints in the user's terms."""

import re
from collections.abc import Callable

from nomad_provider.client import Json, Nomad, NomadError, RequestError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.hcl.heredocs import without_long_heredocs
from nomad_provider.jobspec.hcl.syntax import is_json, position

#: Nomad's name for the jobspec, and for the variables too.
FILE_NAME = "input.hcl"
_RANGE = r"input\.hcl:(\d+),(\d+)-(?:(\d+),)?(\d+)"
_BAD_VARIABLES = "unable to parse var content: "
_LEAST_SECONDS, _SLOWEST_BYTES_A_SECOND = 60, 50_000
_SIMPLEST_JOB = 'job "j" {}'
_ANSWERS_THAT_RULE_OUT_AN_OUTAGE = 3
_CRASH = (
    "Nomad's parser crashes on this jobspec: each time it drops the connection, while it answers "
    "for other jobspecs. The agent's log has the panic, and `nomad job validate` shows it too. "
    "If neither does, a proxy in front of Nomad is dropping the request."
)
# What follows these summaries is made from the jobspec's text, never from a value.
_VALUE_FREE = (
    "Argument or block definition required",
    "Call to unknown function",
    "Extra characters after interpolation",
    "Invalid character",
    "Invalid multi-line string",
    "Invalid value for default variable",
    "Invalid value for varfile variable",
    "Missing ",
    "Not enough function arguments",
    "Unclosed ",
    "Unknown variable",
    "Unset variable",
    "Unsupported argument",
    "Unsupported attribute",
    "Unsupported block type",
)
# How the other complaints quote a value. The first group is a name, which may be shown.
_VALUE = r"""(?xs) ( (?:function|attribute)\ "\w+" | "\w+"\ parameter | 'for' )
    | "(?:[^"\\]|\\.)*" | (?<=\ )'.*' | `.*`
    | (?<=CIDR\ address:\ ).* | (?<=support\ namespace\ ).*"""


class RejectedError(ProviderError):
    """Nomad could not parse the text. Its words may quote any value, so they are not shown raw."""

    def __init__(self, words: str, jobspec_lines: int) -> None:
        super().__init__("Nomad could not parse the job")
        self.words = words.removeprefix("Failed to parse job: ").removeprefix(_BAD_VARIABLES)
        self._jobspec_lines = jobspec_lines

    @property
    def complaints(self) -> list[str]:
        return re.split(r"\n(?=input\.hcl:|<nil>: )", self.words)

    @property
    def variables_line(self) -> int:
        """Return the line of the variables that is blamed first, or 0 if the jobspec is."""
        return max(0, line_of(self.words) - self._jobspec_lines)

    def moved(self, new_line: Callable[[int], int]) -> "RejectedError":
        """Return the error with other numbers for the jobspec's lines."""

        def move(found: re.Match[str]) -> str:
            if int(found[1]) > self._jobspec_lines:
                return found[0]
            last_line = f"{new_line(int(found[3]))}," if found[3] else ""
            return f"{FILE_NAME}:{new_line(int(found[1]))},{found[2]}-{last_line}{found[4]}"

        return RejectedError(re.sub(_RANGE, move, self.words), self._jobspec_lines)

    def explain(
        self,
        name_variable_line: Callable[[int], str],
        original_column: Callable[[int, int], int] = lambda _, column: column,
        *,
        has_secrets: bool = False,
    ) -> str:
        """Return Nomad's words, with each position as the user knows it."""

        def locate(found: re.Match[str]) -> str:
            line, last_line = int(found[1]), int(found[3] or found[1])
            if line > self._jobspec_lines:
                return name_variable_line(line - self._jobspec_lines)
            start = original_column(line, int(found[2]))
            end = original_column(last_line, int(found[4]))
            return f"{FILE_NAME}:{line},{start}-{f'{last_line},' if found[3] else ''}{end}"

        shown = (_without_values(each, has_secrets=has_secrets) for each in self.complaints)
        return re.sub(_RANGE, locate, "\n".join(shown)).replace("<nil>: ", "")


class CrashError(RejectedError):
    """Nomad's parser panicked, which closes the connection without a word."""

    def __init__(self) -> None:
        super().__init__(_CRASH, 0)


def line_of(complaint: str) -> int:
    """Return the first line that Nomad names, or 0."""
    found = re.search(_RANGE, complaint)
    return int(found[1]) if found else 0


def located(text: str, offset: int) -> str:
    return "{}:{},{}".format(FILE_NAME, *position(text, offset))


def parse_hcl(nomad: Nomad, hcl: str, variables: str = "", *, canonicalize: bool = False) -> Json:
    """Parse a jobspec with the text of a variables file."""
    # Blank lines put the variables past the jobspec's end, so a line number tells the two apart.
    lines = hcl.count("\n") + 1
    if is_json(variables):
        variables = variables.replace("{", "{" + "\n" * lines, 1)
    elif variables:
        variables = "\n" * lines + without_long_heredocs(variables)
    body = {
        "JobHCL": without_long_heredocs(hcl),
        "Variables": variables,
        "Canonicalize": canonicalize,
    }
    seconds = _LEAST_SECONDS + (len(hcl) + len(variables)) / _SLOWEST_BYTES_A_SECOND
    try:
        return _send(nomad, body, seconds, _PanicWatch(nomad).count)
    except NomadError as error:
        if error.status != 400 or not error.says("Failed to parse job", "Job spec is empty"):
            raise
        raise RejectedError(error.text, lines) from None


def _send(
    nomad: Nomad, body: Json, seconds: float, on_failure: Callable[[RequestError], object]
) -> Json:
    # The job's namespace is not known yet, and "*" accepts a token that may parse in any.
    job: Json = nomad.ask(
        "/v1/jobs/parse", body=body, seconds=seconds, namespace="*", after_each_failure=on_failure
    )
    return job


class _PanicWatch:
    """Tells a panic from an outage: between the tries that fail, another jobspec is answered."""

    def __init__(self, nomad: Nomad) -> None:
        self._nomad, self._drops, self._prompt_answers = nomad, 0, 0

    def count(self, error: RequestError) -> None:
        # A proxy turns a dropped connection into a 502.
        is_drop = error.status == 502 if isinstance(error, NomadError) else error.ambiguous
        if not (is_drop and error.transient):
            return
        self._drops += 1
        if self._drops == 1:  # two in a row, in case a load balancer takes turns with a dead agent
            return
        failures: list[RequestError] = []
        _send(self._nomad, {"JobHCL": _SIMPLEST_JOB}, _LEAST_SECONDS, failures.append)
        self._prompt_answers = 0 if failures else self._prompt_answers + 1
        if self._prompt_answers == _ANSWERS_THAT_RULE_OUT_AN_OUTAGE:
            raise CrashError from None


def _without_values(complaint: str, *, has_secrets: bool) -> str:
    """Terraform does not tell a provider which values are sensitive, so none is shown."""
    head = complaint.partition("; ")[0]
    if complaint == _CRASH or head.rpartition(": ")[2].startswith(_VALUE_FREE):
        return complaint
    if has_secrets:
        return f"{head}. (The details are left out, since they may quote a secret variable.)"
    return re.sub(_VALUE, lambda found: found[1] or "(value not shown)", complaint)
