"""Waiting for a cluster that is starting, and noticing one that is not bootstrapped."""

import pytest

from nomad_provider.client import waiting
from nomad_provider.client.bootstrap import BootstrapCheck
from nomad_provider.client.errors import (
    NomadError,
    NotBootstrappedError,
    TlsError,
    UnreachableError,
)
from nomad_provider.client.startup import Startup
from nomad_provider.diagnostics.errors import ProviderError
from tests.client.doubles import Clock, Tries, closed_port, failure


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(waiting, "time", clock := Clock())
    return clock


def test_it_waits_for_a_name_a_port_a_gateway_and_a_leader_and_then_never_again(clock):
    no_name = UnreachableError("nomad", "Name not known", transient=False, ambiguous=False)
    no_region = failure(500, "No path to region")
    ask = Tries(no_name, closed_port(), failure(502), no_region, failure(), None, closed_port())
    startup = Startup(300, ask, clock.sleep)
    startup.wait()
    startup.wait()
    assert startup.is_up()
    assert ask.count == 6


@pytest.mark.parametrize(
    "error", [TlsError("nomad", "untrusted", transient=False, ambiguous=False), failure(403, "No")]
)
def test_it_does_not_wait_for_what_time_cannot_fix(clock, error):
    Startup(300, Tries(error), clock.sleep).wait()
    assert sum(clock.pauses) == 0


def test_the_limit_is_for_all_requests_together(clock):
    startup = Startup(300, Tries(closed_port()), clock.sleep)
    for _ in range(30):
        with pytest.raises(UnreachableError) as caught:
            startup.wait()
        assert caught.value.detail.count("waited 300 s") == 1
    assert sum(clock.pauses) == 300


def test_without_a_limit_nothing_is_asked(clock):
    ask, log_in = Tries(closed_port()), Tries(None)
    startup = Startup(0, ask, clock.sleep)
    startup.when_up(log_in)
    assert log_in.count == 1
    startup.wait()
    assert (ask.count, log_in.count) == (0, 1)


def test_a_plan_asks_once_and_a_later_wait_asks_again(clock):
    ask = Tries(closed_port(), None)
    startup = Startup(300, ask, clock.sleep)
    assert [startup.is_up(), startup.is_up(), ask.count] == [False, False, 1]
    startup.wait()
    assert startup.is_up()


def test_no_request_passes_until_the_login_has_succeeded(clock):
    startup = Startup(300, Tries(closed_port(), None), clock.sleep)
    startup.when_up(log_in := Tries(ProviderError("Cannot log in"), None))
    assert log_in.count == 0
    with pytest.raises(ProviderError, match="Cannot log in"):
        startup.wait()
    startup.wait()
    startup.wait()
    assert log_in.count == 2


DENIED = failure(403, "Permission denied")
NEW, OLD = failure(400, "invalid acl token"), failure(400, "ACL bootstrap already done")


@pytest.mark.parametrize(
    ("replies", "kind", "words"),
    [
        ([DENIED, NEW], NotBootstrappedError, "Permission denied"),
        ([{"AccessorID": "anonymous"}, NEW], NotBootstrappedError, "Permission denied"),
        ([{"AccessorID": "a real one"}], NomadError, "Permission denied"),
        ([DENIED, OLD], NomadError, "Permission denied"),
        ([DENIED, failure(503, "blocked by a gateway")], NomadError, "Permission denied"),
        ([failure(), failure()], NomadError, "No cluster leader"),
    ],
)
def test_the_cause_of_a_refused_token(replies, kind, words):
    send = Tries(*replies)
    cause = BootstrapCheck(lambda _: send()).explain(DENIED)
    assert (type(cause), cause.text, send.count) == (kind, words, len(replies))


def test_a_bootstrapped_cluster_is_asked_only_once():
    send = Tries(DENIED, OLD)
    check = BootstrapCheck(lambda _: send())
    assert [check.explain(DENIED), check.explain(DENIED), send.count] == [DENIED, DENIED, 2]
