import sys
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from types import SimpleNamespace

from nomad_provider import resources
from nomad_provider.framework import catalog
from nomad_provider.framework.base import LOADED, Resource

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
