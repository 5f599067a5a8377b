"""Finding the handler of a type by its name, importing no other.

`nomad_NAME` lives in the module or package `NAME` of its kind's package.
"""

from importlib import import_module
from typing import Any, TypeVar, cast

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import LOADED, NomadHandler

H = TypeVar("H", bound=NomadHandler[Any])


def find(kind: type[H], type_name: str) -> type[H]:
    key = (kind.package, type_name)
    # Also if it is in LOADED: this waits while another call is in the middle of importing it.
    import_module(f"nomad_provider.{kind.package}.{type_name.removeprefix('nomad_')}")
    if key not in LOADED:
        raise ProviderError(f"Unknown type {type_name}")
    return cast("type[H]", LOADED[key])


def everything(kind: type[H]) -> dict[str, type[H]]:
    from pkgutil import walk_packages

    package = import_module(f"nomad_provider.{kind.package}")
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    return {name: find(kind, name) for of, name in sorted(LOADED) if of == kind.package}
