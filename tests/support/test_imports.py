import re
import sys
from importlib import import_module

import pytest

from nomad_provider.support.imports import postponed, postponed_patterns


@pytest.fixture(autouse=True)
def pinned_libraries(monkeypatch):
    monkeypatch.setitem(sys._xoptions, "pinned_libraries", True)


@pytest.fixture
def loads(tmp_path, monkeypatch, capsys):
    """Put a module `slow` on the path, and return a function that counts its new loads."""
    (tmp_path / "slow.py").write_text("print('loaded')\ndef double(n): return 2 * n\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda: capsys.readouterr().out.count("loaded")
    sys.modules.pop("slow", None)


def test_a_module_loads_once_on_first_use(loads):
    with postponed("slow"):
        import slow
    assert loads() == 0
    assert slow.double(2) == import_module("slow").double(2) == 4
    assert loads() == 1


def test_a_name_loads_its_module_when_it_is_called(loads):
    with postponed("slow.*"):
        from slow import double
    assert loads() == 0
    assert double(2) == 4


def test_only_what_is_offered_comes_without_loading(loads):
    with postponed(slow={"name": "offered"}):
        from slow import name

        assert (name, loads()) == ("offered", 0)
        from slow import double
    assert double is import_module("slow").double


def test_a_loaded_module_is_left_alone(loads):
    real = import_module("slow")
    with postponed("slow"):
        import slow
    assert slow is real is sys.modules["slow"]


def test_nothing_is_postponed_for_libraries_that_pip_chose(loads):
    del sys._xoptions["pinned_libraries"]
    with postponed("slow"):
        import slow
    assert loads() == 1
    assert slow is sys.modules["slow"]


def test_a_pattern_is_compiled_on_first_use():
    with postponed_patterns():
        word, broken = re.compile("[a-z]+", flags=re.IGNORECASE), re.compile("(")
    assert word.findall("One two") == ["One", "two"]
    with pytest.raises(re.error):
        broken.match("")
    assert isinstance(re.compile("a"), re.Pattern)
