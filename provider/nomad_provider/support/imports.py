"""Sparing a launch the work that libraries do on import for features that we never use.

Nothing is removed: what is postponed happens on first use. But a library's next release could
trip over a stand-in, so this happens only under `python -X pinned_libraries`, as in the zip.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

_PINNED = "pinned_libraries"


class _Later:
    """An object that is loaded when it is first called, or asked for an attribute."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._loaded = cache(load)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # Python looking for a hook, rather than a use
            raise AttributeError(attribute)
        return getattr(self._loaded(), attribute)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._loaded()(*args, **options)


class _StandIn(ModuleType):
    def __init__(self, name: str) -> None:
        super().__init__(name.removesuffix(".*"))
        self._names_too = name.endswith(".*")

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        load = partial(self._load, attribute)
        return _Later(load) if self._names_too else load()

    def _load(self, attribute: str) -> Any:
        self._withdraw()
        return getattr(import_module(self.__name__), attribute)

    def _withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            sys.modules.pop(self.__name__, None)


@contextmanager
def postponed(*modules: str, **offering: dict[str, object]) -> Iterator[None]:
    """Within the block, `import module` loads nothing. With `module.*`, nor does `from module`.

    A module that is named by a keyword offers those attributes without being loaded.
    """
    stand_ins = [_StandIn(name) for name in (*modules, *offering) if _PINNED in sys._xoptions]
    for stand_in in stand_ins:
        vars(stand_in).update(offering.get(stand_in.__name__, {}))
        sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        for stand_in in stand_ins:
            stand_in._withdraw()


@contextmanager
def postponed_patterns() -> Iterator[None]:
    """Within the block, `re.compile` waits for a pattern's first use. No other thread may run."""
    compile_now = re.compile
    if _PINNED in sys._xoptions:
        vars(re)["compile"] = lambda *args, **flags: _Later(partial(compile_now, *args, **flags))
    try:
        yield
    finally:
        vars(re)["compile"] = compile_now
