"""When a request is tried again, and how long the provider waits in between."""

import pytest

from nomad_provider.client import pace, waiting
from nomad_provider.client.errors import NomadError, RateLimitError
from nomad_provider.client.retries import Retries
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from tests.client.doubles import Clock, Tries, closed_port, failure, lost_reply


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (pace, waiting):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.mark.parametrize(
    ("error", "answered_before", "seconds"),
    [
        (failure(), False, 20),
        (closed_port(), True, 20),
        (closed_port(), False, 3),
        (failure(400, "bad job"), True, 0),
        (failure(429), True, 0),
        (failure(503, retry_after=3600), True, 0),
    ],
)
def test_how_long_a_failure_is_borne(clock, error, answered_before, seconds):
    retries = Retries(clock)
    if answered_before:
        retries.mark_answered()
    with pytest.raises(type(error)):
        retries.persist(Tries(error))
    assert sum(clock.pauses) == pytest.approx(seconds, rel=0.3)


def test_a_passing_failure_is_reported_to_the_watcher_and_waited_out(clock):
    error, seen = failure(503, retry_after=7), []
    assert Retries(clock).persist(Tries(error, "done"), seen.append) == "done"
    assert (seen, clock.pauses) == ([error], [7])


def test_in_an_outage_only_the_first_request_waits(clock):
    retries, second = Retries(clock), Tries(failure())
    for tries in (Tries(failure()), second):
        with pytest.raises(NomadError):
            retries.persist(tries)
    assert second.count == 1
    retries.mark_answered()
    assert retries.persist(Tries(failure(), "done")) == "done"


@pytest.mark.parametrize(
    ("first_try", "looks", "result", "sent"),
    [
        (failure(), ["another's"], "sent", 2),  # turned away, so nothing of ours can be there
        (lost_reply(), ["found"], "found", 1),
        (lost_reply(), [None, "found"], "found", 1),
        (lost_reply(), [None], "sent", 2),
        (CancelledError(), ["found"], "found", 1),
    ],
)
def test_a_write_that_landed_is_not_repeated(clock, first_try, looks, result, sent):
    send = Tries(first_try, "sent")
    assert (Retries(clock).write(send, Tries(*looks)), send.count) == (result, sent)


@pytest.mark.parametrize(
    ("outcomes", "landed", "in_doubt"),
    [
        ([failure(400)], None, False),
        ([lost_reply(), failure(400)], None, True),
        ([lost_reply(), failure(400)], lambda: None, False),
        ([CancelledError()], lambda: None, True),
    ],
)
def test_a_failed_write_says_if_it_may_have_happened(clock, outcomes, landed, in_doubt):
    with pytest.raises(ProviderError) as caught:
        Retries(clock).write(Tries(*outcomes), landed)
    assert ("may have made the change" in caught.value.detail) == in_doubt


def test_a_429_is_waited_out_and_the_request_prepared_anew(clock):
    prepare, send = Tries(None), Tries(failure(429, retry_after=7), failure(429), "done")
    assert pace.Pace(clock.sleep).run(prepare, send) == "done"
    assert (prepare.count, clock.pauses[0]) == (3, 7)


def test_a_request_is_prepared_after_the_pause(clock):
    """What a delete checks first, such as a volume's claims, may change during it."""
    start, times = clock.monotonic(), []
    send = Tries(failure(429, retry_after=7), "done")
    pace.Pace(clock.sleep).run(lambda: times.append(clock.monotonic() - start), send)
    assert times == pytest.approx([0, 7])


def test_after_a_429_requests_are_spaced_out_until_all_has_gone_well_for_a_while(clock):
    run = pace.Pace(clock.sleep).run
    run(Tries(None), Tries(failure(429), "done"))
    gaps = []
    for _ in range(30):
        before = clock.monotonic()
        with pytest.raises(NomadError):  # any other answer counts as going well
            run(Tries(None), Tries(failure(404)))
        gaps.append(clock.monotonic() - before)
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > gaps[-1] == 0


@pytest.mark.parametrize(("retry_after", "seconds"), [(0, 180), (3600, 0)])
def test_a_standstill_is_given_up(clock, retry_after, seconds):
    with pytest.raises(RateLimitError):
        pace.Pace(clock.sleep).run(Tries(None), Tries(failure(429, retry_after=retry_after)))
    assert sum(clock.pauses) == pytest.approx(seconds, abs=5)


def test_after_an_interrupt_no_wait_begins():
    interruption = waiting.Interruption()
    assert interruption.run(lambda: "done", grace=0) == "done"
    interruption.trigger()
    with pytest.raises(CancelledError):
        interruption.sleep(5)
