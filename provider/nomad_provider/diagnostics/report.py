"""Diagnostics, and the one boundary at which exceptions become them."""

import os
from collections.abc import Collection, Iterable, Iterator
from types import TracebackType
from typing import Any, NamedTuple

from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_provider.diagnostics.masking import Mask
from nomad_schemas.core import Model
from nomad_schemas.core.walk import arguments


class Notice(NamedTuple):
    """A warning that is yet to be given, with `report.warn(*notice)`."""

    summary: str
    detail: str
    path: Path = ()


class Diagnostic(NamedTuple):
    is_error: bool
    summary: str
    detail: str
    path: Path


class Report:
    """What one call has to tell the user. As a context manager, it absorbs exceptions."""

    def __init__(self, secrets_of_run: Collection[str] = ()) -> None:
        """`secrets_of_run` are masked too. Other calls may add to them meanwhile."""
        self._secrets_of_run = secrets_of_run
        self._diagnostics: list[Diagnostic] = []
        self._secret_holders: list[Model | str] = []

    def warn(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self._diagnostics.append(Diagnostic(False, summary, detail, path))

    def warn_all(self, notices: Iterable[Notice]) -> None:
        self._diagnostics += (Diagnostic(False, *notice) for notice in notices)

    def error(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self._diagnostics.append(Diagnostic(True, summary, detail, path))

    @property
    def failed(self) -> bool:
        return any(diagnostic.is_error for diagnostic in self._diagnostics)

    def conceal(self, *holders: Model | str | None) -> None:
        """Mask these strings, and these models' sensitive arguments, wherever they are quoted.

        Our own messages hold no values. This is for the text that Nomad or a plugin returns.
        """
        self._secret_holders += filter(None, holders)

    def diagnostics(self) -> list[Diagnostic]:
        if not self._diagnostics:
            return []
        holders = [*self._secret_holders, *self._secrets_of_run]
        mask = Mask(text for holder in holders for text in _secrets(holder))
        return [d._replace(detail=mask.apply(d.detail)) for d in self._diagnostics]

    def __enter__(self) -> "Report":
        return self

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, ProviderError):
            self.error(error.summary, error.detail, error.path)
        elif isinstance(error, Exception):
            self.error("Unexpected failure in the provider", describe(error))
        return isinstance(error, Exception)


def describe(error: Exception) -> str:
    """Explain a failure. A stray exception's message is left out: it may quote a secret."""
    if isinstance(error, ProviderError):
        return str(error)
    place, trace = "", error.__traceback__
    while trace:
        if "nomad_" in (file := trace.tb_frame.f_code.co_filename):
            place = f" in {os.path.basename(file)}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return f"{type(error).__name__}{place}. This is a bug; please report it."


def _secrets(holder: Model | str) -> Iterator[str]:
    if isinstance(holder, str):
        yield holder
        return
    for field, model, _ in arguments(holder):
        if field.secret:
            value: Any = getattr(model, field.name)
            items = value.values() if isinstance(value, dict) else value
            candidates = items if isinstance(value, dict | list) else [value]
            yield from (item for item in candidates if isinstance(item, str))
