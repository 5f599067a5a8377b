import time
from email.utils import formatdate

import pytest

from nomad_provider.client.endpoints import ENDPOINTS, endpoint_of
from nomad_provider.client.errors import refusal, seconds_to_wait
from nomad_provider.client.replies import DONE
from nomad_provider.client.request import Reply, Request

DENIED = Reply(403, {}, b"Permission denied")


def request_to(endpoint):
    method, path = endpoint.route.replace("{}", "x%2Fy").replace("...", "a/b").split()
    return Request(method, path, {"namespace": "prod"}, {"Name": "x", "Job": {}})


def test_no_endpoint_hides_another():
    assert [endpoint_of(request_to(endpoint)) for endpoint in ENDPOINTS] == list(ENDPOINTS)


@pytest.mark.parametrize("body", [b"null", b'{"message": "ok"}', b'[{"message": "ok"}]', b"1", b""])
def test_no_endpoint_takes_a_gateways_reply_for_its_own(body):
    for endpoint in ENDPOINTS:
        if body or not (endpoint.decode is DONE or "logs" in endpoint.route):
            with pytest.raises(ValueError):  # noqa: PT011
                endpoint.decode(Reply(200, {"Content-Type": "application/json"}, body))


def test_every_403_names_the_operation():
    for endpoint in ENDPOINTS:
        detail = refusal("ADDRESS", request_to(endpoint), DENIED, ()).detail
        assert f"To {endpoint.operation}, Nomad wants " in detail


def test_a_job_needs_more_for_its_volumes_and_plugins():
    volumes = {
        "a": {"Type": "csi", "Source": "db"},
        "b": {"Type": "host", "Source": "certs", "ReadOnly": True},
        "c": {"Type": "host", "Source": "data"},
    }
    job = {"TaskGroups": [{"Volumes": volumes, "Tasks": [{"CSIPluginConfig": {"ID": "x"}}]}]}
    request = Request("PUT", "/v1/jobs", {"namespace": "prod"}, {"Job": job})
    assert endpoint_of(request).needs(request).split(", and ") == [
        'the capability register-job in the namespace "prod" (before Nomad 1.11.2: submit-job)',
        "csi-mount-volume there",
        'plugin { policy = "read" }',
        'mount-readonly in host_volume "certs"',
        'mount-readwrite in host_volume "data"',
        "csi-register-plugin there",
    ]


@pytest.mark.parametrize(
    ("route", "query", "narrowest", "on_older_versions"),
    [
        ("DELETE /v1/volume/host/x", {}, "host-volume-delete", "1.11.2: host-volume-write"),
        ("DELETE /v1/job/x", {}, "deregister-job", "1.11.2: submit-job"),
        ("DELETE /v1/job/x", {"purge": "true"}, "purge-job", "1.11.2: submit-job"),
        ("PUT /v1/job/x/periodic/force", {}, "force-periodic-job", "1.11.2: dispatch-job"),
        ("PUT /v1/sentinel/policy/x", {}, "sentinel-submit", "1.11.3: a management token"),
        ("DELETE /v1/sentinel/policy/x", {}, "sentinel-delete", "1.11.3: a management token"),
    ],
)
def test_a_403_names_the_narrowest_capability(route, query, narrowest, on_older_versions):
    request = Request(*route.split(), query)
    now, _, before = endpoint_of(request).needs(request).partition(" (before Nomad ")
    assert narrowest in now
    assert before == f"{on_older_versions})"


@pytest.mark.parametrize(
    ("route", "body", "words"),
    [
        ("PUT /v1/var/a/%24b", {"Items": {}}, 'path "a/$b" in the namespace "default"'),
        ("GET /v1/node/pool/gpu/jobs", None, 'read in node_pool "gpu", and the capability list'),
        ("PUT /v1/node/pools", {"Name": "gpu"}, 'write in node_pool "gpu"'),
        ("GET /v1/namespace/team", None, 'list-jobs, in the namespace "team"'),
    ],
)
def test_a_403_names_the_object(route, body, words):
    request = Request(*route.split(), {}, body)
    assert words in endpoint_of(request).needs(request)


def test_an_endpoint_that_is_not_listed_still_works():
    request = Request("GET", "/v1/something/new", {"namespace": "prod"})
    assert endpoint_of(request).decode(Reply(200, {}, b'"anything"')) == "anything"
    assert 'the namespace "prod"' in refusal("ADDRESS", request, DENIED, ()).detail


def test_retry_after_is_seconds_or_a_date():
    assert [seconds_to_wait(text) for text in ("7", " 0.5", "", "soon", "-1")] == [7, 0.5, 0, 0, 0]
    assert 50 < seconds_to_wait(formatdate(time.time() + 100, usegmt=True)) <= 100
    assert seconds_to_wait("Sun, 06 Nov 1994 08:49:37 GMT") == 0
