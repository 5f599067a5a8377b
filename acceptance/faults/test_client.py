"""What the client makes of each fault, without a CLI."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from acceptance.support.client import connect
from acceptance.support.jobspecs import jobspec
from nomad_provider.client import Deadline, NomadError, UnreachableError, pace, retries, transport
from nomad_provider.client import nomad as api
from nomad_provider.diagnostics.errors import NotFoundError, ProviderError
from tools.dev_agent import free_ports, wait_for
from tools.fault_proxy import ALWAYS, HANG, LOSE_REPLY, RESET, Answer, Landed, RateLimit

POOL, POOLS = "/v1/node/pool/{}", "/v1/node/pools"
PAGE = "<!DOCTYPE html><html><body>" + "<p>Please sign in.</p>" * 500
FOREIGN_JSON = ("null", "[]", '{"message": "ok"}')
TRIES = len(retries.BACKOFF) + 1


@pytest.mark.parametrize(
    "fault",
    [
        Answer(502, PAGE),
        Answer(503),
        Answer(504, "upstream request timeout"),
        Answer(500, "rpc error: No cluster leader"),
        Answer(500, "rpc error: leadership lost while committing log"),
        Answer(200, '{"Name": "cut sh', {"Content-Length": "99", "Connection": "close"}),
        RESET,
    ],
)
def test_passing_faults_are_retried_but_not_for_ever(client, proxy, name, fault):
    proxy.inject(fault, "PUT .*", times=3)
    proxy.inject(fault, "GET .*", times=3)
    client.put(POOLS, body={"Name": name})
    assert client.get(POOL, name)["Name"] == name
    assert len(proxy.seen(f"(PUT {POOLS}|GET /v1/(regions|node/pool/.*))")) == 9
    lasting = proxy.inject(fault, times=ALWAYS)
    with pytest.raises(ProviderError, match=proxy.address):
        client.get(POOL, name)
    assert lasting.hits == TRIES


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(200, PAGE), "answered 200 with HTML"),
        (Answer(200, f"\ufeff\r\n{PAGE}"), "answered 200 with HTML"),
        (Answer(200), "something other than JSON"),
        *((Answer(200, text), "not what was asked for") for text in FOREIGN_JSON),
        (Answer(404, PAGE), "answered 404 with HTML"),
        (Answer(404), "a proxy does not forward it"),
        (Answer(404, "404 page not found"), "404 page not found"),
        (Answer(404, '{"message": "no route"}' * 100), "no route"),
        (Answer(401, "Unauthorized"), "Check http_auth"),
        (Answer(403, "ACL token not found"), "Check secret_id"),
        (Answer(403, "Blocked"), 'read in node_pool "pool-404".* any gateway'),
        (Answer(429, "", {"Retry-After": "3600"}), "429 with Retry-After: 3600"),
        (Answer(500, "job-404 not found in the cache"), "answered 500"),
        (Answer(302, PAGE, {"Location": "/login?code=1"}), "a redirect to /login. "),
    ],
)
def test_other_answers_fail_at_once_and_never_mean_gone(client, proxy, answer, message):
    proxy.inject(answer)
    with pytest.raises(NomadError, match=message) as caught:
        client.get(POOL, "pool-404")
    assert not isinstance(caught.value, NotFoundError)
    assert proxy.address in caught.value.detail
    assert len(caught.value.detail) < 450
    assert len(proxy.seen("GET /v1/node/pool/.*")) == 1


@pytest.mark.parametrize(
    "path",
    [
        *("job", "namespace", "node/pool", "var", "volume/csi", "plugin/csi", "deployment"),
        *("acl/policy", "acl/role", "acl/token", "acl/auth-method", "acl/binding-rule"),
    ],
)
def test_a_missing_object_is_known_even_if_a_proxy_strips_headers(client, proxy, path):
    absent = f"/v1/{path}/00000000-0000-0000-0000-000000000404"
    assert client.find(absent) is None
    proxy.inject(Answer(404, proxy.http.get(proxy.agent.address + absent).text))
    assert client.find(absent) is None


def test_a_closed_port_is_given_up_soon(nomad, client):
    address = f"http://127.0.0.1:{free_ports(1)[0]}"
    with pytest.raises(UnreachableError, match=f"{address}: Connection refused"):
        connect(nomad, address=address).get(POOLS)


def test_a_hang_ends_with_the_address_and_the_cause(client, proxy, monkeypatch):
    monkeypatch.setattr(api, "READ_SECONDS", 1)
    proxy.inject(HANG)
    with pytest.raises(UnreachableError, match=rf"{proxy.address}: no answer within \d+ s"):
        client.get(POOLS)


def test_after_one_request_is_given_up_the_rest_fail_fast_until_nomad_answers(client, proxy):
    fault = proxy.inject(Answer(503), times=ALWAYS)
    for _ in range(3):
        with pytest.raises(NomadError):
            client.get(POOLS)
    assert fault.hits == TRIES + 2
    proxy.heal()
    client.get(POOLS)
    proxy.inject(Answer(503), times=2)
    assert client.get(POOLS)


@pytest.mark.parametrize("fault", [LOSE_REPLY, Landed(Answer(502)), Landed(HANG)])
def test_a_write_that_landed_is_not_repeated(client, proxy, name, fault):
    proxy.inject(fault, "PUT .*")
    body = {"Name": name}
    assert client.put(POOLS, body=body, seconds=3, landed=lambda: client.find(POOL, name))
    assert len(proxy.seen("PUT .*")) == 1


def test_a_write_that_did_not_land_is_repeated(client, proxy, name):
    proxy.inject(RESET, "PUT .*")
    client.put(POOLS, body={"Name": name}, landed=lambda: client.find(POOL, name))
    assert proxy.find(POOL, name)


def test_a_write_in_doubt_is_not_repeated_blindly(client, proxy, name):
    proxy.inject(LOSE_REPLY, "PUT .*")
    proxy.inject(Answer(503), "GET .*", times=ALWAYS)
    with pytest.raises(NomadError, match="unavailable") as caught:
        client.put(POOLS, body={"Name": name}, landed=lambda: client.find(POOL, name))
    assert "import it" in caught.value.detail
    assert len(proxy.seen("PUT .*")) == 1


def test_a_delete_whose_reply_was_lost_succeeds(client, proxy, name):
    proxy.put(POOLS, body={"Name": name})
    proxy.inject(LOSE_REPLY, "DELETE .*")
    client.delete(POOL, name)
    assert proxy.find(POOL, name) is None
    proxy.inject(LOSE_REPLY, "DELETE .*")
    with pytest.raises(NomadError, match="has nodes"):
        client.delete(POOL, "default")


@pytest.mark.parametrize(
    "kind",
    ["namespace", "node/pool", "acl/role", "acl/token", "acl/auth-method", "acl/binding-rule"],
)
def test_a_delete_of_what_is_gone_succeeds(client, kind):
    client.delete(f"/v1/{kind}/00000000-0000-0000-0000-000000000404")


def test_a_delete_that_misses_something_else_fails(client, proxy, name):
    proxy.put(POOLS, body={"Name": name})
    proxy.inject(Answer(500, "rpc error: ACL token not found"), "DELETE .*")
    with pytest.raises(NomadError, match="ACL token not found"):
        client.delete(POOL, name)


def test_a_watch_outlasts_a_broken_connection(client, proxy, name):
    proxy.put(POOLS, body={"Name": name})
    versions = client.watch(POOL, name, until=Deadline(60))
    next(versions)
    proxy.inject(RESET, times=2)
    proxy.put(POOLS, body={"Name": name, "Description": "changed"})
    assert next(versions)["Description"] == "changed"


def test_connections_stay_under_nomads_limit(client, proxy):
    proxy.delay = 0.3
    with ThreadPoolExecutor(150) as threads:
        assert all(threads.map(lambda _: client.get(POOLS), range(150)))
    assert transport.MOST_IDLE < proxy.most_connections < 100
    wait_for(lambda: len(proxy.connections) <= transport.MOST_IDLE, "idle connections to close")


def test_a_page_is_fetched_only_when_it_is_asked_for(client, proxy):
    pages = client.pages(POOLS, per_page=1)
    assert next(pages) == proxy.get(POOLS)[:1]
    assert len(proxy.requests) == 1
    assert client.get_all(POOLS, per_page=1) == proxy.get(POOLS)


def test_a_task_log_is_read_as_text_and_a_login_page_is_not(client, proxy, name):
    proxy.run_job(jobspec(name, type="batch", script="echo '<p>'").replace("= true", "= false"))
    (allocation,) = wait_for(lambda: proxy.get("/v1/job/{}/allocations", name), "an allocation")

    def log(stream):
        path = "/v1/client/fs/logs/{}"
        return client.get(path, allocation["ID"], task="app", type=stream, plain=True)

    wait_for(lambda: proxy.get("/v1/job/{}", name)["Status"] == "dead", "the task to end")
    assert (log("stdout"), log("stderr")) == ("<p>\n", "")
    proxy.inject(Answer(200, PAGE, {"Content-Type": "text/html"}))
    with pytest.raises(NomadError, match="not from Nomad"):
        log("stdout")


@pytest.mark.parametrize("retry_after", ["1", ""])
def test_a_rate_limit_slows_every_request_down_and_fails_none(client, proxy, retry_after):
    limit = RateLimit(10, retry_after)
    proxy.inject(limit, times=ALWAYS)
    with ThreadPoolExecutor(10) as threads:
        assert all(threads.map(lambda _: client.get(POOLS), range(35)))
    assert 0 < limit.refused < 35


def test_a_limit_that_never_lifts_is_waited_for_once(client, proxy, monkeypatch):
    monkeypatch.setattr(pace, "LONGEST_STANDSTILL", 0.5)
    fault = proxy.inject(Answer(429), times=ALWAYS)
    hits = []
    for _ in range(2):
        with pytest.raises(NomadError, match="Too many requests"):
            client.get(POOLS)
        hits.append(fault.hits)
    assert 1 < hits[0] == hits[1] - 1
    proxy.heal()
    proxy.inject(Answer(503), times=2)  # it was no outage, so this is still retried
    assert client.get(POOLS)
