"""Spelling a file call so that it means the same in another checkout, and on another system."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from nomad_provider.host import host
from nomad_provider.jobspec.files.functions import Failure, FileCall, Value, perform

Results = Mapping[FileCall, Value | Failure]
#: These functions read nothing. They tell where the run takes place, by expanding this name.
PLACES = {"abspath": ".", "pathexpand": "~"}


class _Place(NamedTuple):
    name: str
    path: str
    #: The folder that holds this place and every path that the jobspec has made from it.
    reach: str


def portable_calls(results: Results) -> dict[FileCall, FileCall]:
    places = [place for function in PLACES if (place := _place(function, results))]

    def portable(call: FileCall) -> FileCall:
        for place in places if call[0] not in PLACES else ():
            with suppress(ValueError):  # the path is relative already, or on another drive
                if os.path.commonpath([place.reach, call[1]]) == place.reach:
                    path = os.path.join(place.name, os.path.relpath(call[1], place.path))
                    moved = (call[0], path.removeprefix(f".{os.sep}"), *call[2:])
                    if perform(moved) == results[call]:  # a symbolic link may lead elsewhere
                        return moved
        return call

    return {call: tuple(map(host.with_slashes, portable(call))) for call in results}


def _place(function: str, results: Results) -> _Place | None:
    expanded = [
        result
        for call, result in results.items()
        if call[0] == function and isinstance(result, str)
        if os.path.isabs(result) and not os.path.isabs(call[1])
    ]
    if expanded and isinstance(path := perform((function, PLACES[function])), str):
        with suppress(ValueError):
            return _Place(PLACES[function], path, os.path.commonpath([path, *expanded]))
    return None
