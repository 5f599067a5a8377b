import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.operations.nodes import not_ready, ready_node


def nodes(*statuses):
    named = [{"ID": f"id-{n}", "Name": "web", "Status": s} for n, s in enumerate(statuses)]
    return [{"ID": "other", "Name": "web-2", "Status": "ready"}, *named]


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ((), None),
        (("initializing",), None),
        (("disconnected",), None),
        (("down",), None),
        (("down", "initializing"), None),
        (("ready",), "id-0"),
        (("down", "ready", "down"), "id-1"),
    ],
)
def test_a_name_means_its_one_ready_node(statuses, expected):
    assert ready_node(nodes(*statuses), "web") == expected


@pytest.mark.parametrize("second", ["ready", "initializing", "disconnected"])
def test_two_live_nodes_of_one_name_are_an_error(second):
    with pytest.raises(ProviderError, match=f"Node id-0 is ready. Node id-1 is {second}."):
        ready_node(nodes("ready", second), "web")


def test_a_timeout_says_what_was_found():
    assert "No node of that name has joined" in not_ready(nodes(), "web", 5).detail
    assert "Node id-0 is down." in not_ready(nodes("down"), "web", 5).detail
