"""What a job is made from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nomad_provider.diagnostics.errors import Path, ProviderError

#: The most that a jobspec, its variables and the files that it reads may hold together.
MAX_BYTES = 16 * 2**20

JOBSPEC: Path = ("jobspec",)
VARS: Path = ("hcl2", 0, "vars")
VAR_FILES: Path = ("hcl2", 0, "var_files")


class Source(NamedTuple):
    text: str
    is_json: bool = False
    variables: Mapping[str, str] = {}
    #: Like `variables`, but no message or record may show them.
    secret_variables: Mapping[str, str] = {}
    allow_fs: bool = False
    #: The texts of variable files. A later one wins, and both kinds of variables win over all.
    var_files: Sequence[str] = ()
    #: A value for an undeclared variable is an error, rather than ignored.
    strict: bool = True

    @property
    def texts(self) -> list[str]:
        values = (*self.variables.values(), *self.secret_variables.values())
        return [self.text, *values, *self.var_files]


def clean(text: str) -> str:
    """Return the text as it is sent to Nomad, whichever editor saved it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def invalid(detail: str, path: Path = JOBSPEC) -> ProviderError:
    return ProviderError("Invalid jobspec", detail, path)


def check_size(*texts: str, path: Path = JOBSPEC) -> None:
    if sum(len(text.encode(errors="replace")) for text in texts) > MAX_BYTES:
        raise ProviderError(
            "The jobspec is too large",
            f"With its variables and files it may hold {MAX_BYTES // 2**20} MiB. "
            "Let the task fetch large content with an artifact block.",
            path,
        )
