import inspect
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from types import SimpleNamespace

import pytest

from nomad_provider import resources
from nomad_provider.framework import catalog
from nomad_provider.framework.base import LOADED, Resource
from nomad_provider.lifecycle import handlers

SLOW_MODULE = """
import gates
from nomad_provider.framework.base import Resource
from nomad_schemas.variable import Variable

class Slow(Resource[Variable], name="nomad_slow"):
    pass

gates.defined.set()
gates.may_finish.wait()
"""


def test_a_type_is_not_served_while_another_call_is_still_importing_it(tmp_path, monkeypatch):
    gates = SimpleNamespace(defined=Event(), may_finish=Event())
    (tmp_path / "slow.py").write_text(SLOW_MODULE)
    monkeypatch.setitem(sys.modules, "gates", gates)
    monkeypatch.setattr(resources, "__path__", [*resources.__path__, str(tmp_path)])
    with ThreadPoolExecutor() as pool:
        first = pool.submit(catalog.find, Resource, "nomad_slow")
        assert gates.defined.wait(30)
        second = pool.submit(catalog.find, Resource, "nomad_slow")
        served_early = wait([second], timeout=0.2).done
        gates.may_finish.set()
    assert first.result() is second.result() is LOADED.pop(("resources", "nomad_slow"))
    assert not served_early


OPT_INS = [
    c
    for c in vars(handlers).values()
    if inspect.isabstract(c) and c.__module__ == handlers.__name__
]


@pytest.mark.parametrize("handler", catalog.everything(Resource).values())
def test_a_resource_has_exactly_the_hooks_that_it_inherits(handler):
    """A hook that is misspelt, or whose class is not inherited, would never be called."""
    assert not inspect.isabstract(handler)
    for opt_in in OPT_INS:
        has_hook = any(hasattr(handler, name) for name in opt_in.__abstractmethods__)
        assert has_hook == issubclass(handler, opt_in), opt_in
