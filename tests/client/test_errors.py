"""What a failed request means: whether to try again, and what to tell the user."""

import time
from email.utils import formatdate

import pytest

from nomad_provider.client.errors import refusal, seconds_to_wait
from nomad_provider.client.request import INDEX_HEADER, Reply, Request
from nomad_provider.diagnostics.errors import NotFoundError

TOKEN = "5c1f2a9e-0000-4000-8000-000000000000"
READ_JOB = Request("GET", "/v1/job/web", {"namespace": "team"})


def error(status, text="", headers=(), request=READ_JOB):
    reply = Reply(status, dict(headers), text.encode())
    return refusal("http://nomad.test", request, reply, [TOKEN, "token"])


@pytest.mark.parametrize(
    ("status", "text", "words"),
    [
        (200, "<html>Sign in", "with HTML"),
        (200, '{"login": true}', "JSON that is not what was asked for"),
        (200, "OK", "something other than JSON"),
        (400, "invalid token", "answered 400: invalid token"),
        (400, "ACL support disabled", "This needs ACLs"),
        (401, "", "Check http_auth"),
        (403, "Permission denied", 'read-job in the namespace "team"'),
        (500, "rpc error: ACL token expired", "Nomad refused the credentials"),
        (403, "blocked", "any gateway"),
        (404, "", "This needs a newer Nomad"),
        (405, "Invalid method", "This needs a newer Nomad"),
        (429, "", "Too many requests"),
        (501, "Nomad Enterprise only endpoint", "This needs Nomad Enterprise"),
        (503, "no healthy upstream", "Nomad is unavailable"),
    ],
)
def test_the_error_names_the_cause(status, text, words):
    assert words in str(error(status, text))


@pytest.mark.parametrize(
    ("text", "headers", "is_gone"),
    [
        ("job not found", {}, True),
        ("ACL policy not found", {}, True),
        ("anything", {INDEX_HEADER: "7"}, True),
        ("404 page not found", {}, False),
        ("<h1>Not Found</h1>", {}, False),
        ("", {}, False),
    ],
)
def test_only_nomads_own_404_means_that_an_object_is_gone(text, headers, is_gone):
    assert isinstance(error(404, text, headers), NotFoundError) == is_gone


@pytest.mark.parametrize(
    ("status", "text", "worth_retrying", "may_have_happened"),
    [
        (500, "rpc error: No cluster leader", True, False),
        (500, "variable error: encrypt: keyring has not been initialized yet", True, False),
        (500, "scheduler config not initialized yet", True, False),
        (500, "leadership lost while committing log", True, True),
        (500, "job exists with conflicting job modify index", False, False),
        (400, "No cluster leader", False, False),
        (429, "", True, False),
        (502, "<html>", True, True),
    ],
)
def test_which_failures_pass(status, text, worth_retrying, may_have_happened):
    found = error(status, text)
    assert (found.transient, found.ambiguous) == (worth_retrying, may_have_happened)


@pytest.mark.parametrize(
    ("status", "text", "may_be"),
    [
        (404, "404 page not found", True),
        (404, "", True),
        (200, "<html>", True),
        (302, "", True),
        (403, "Forbidden", True),
        (502, "Bad Gateway", True),
        (404, "job not found", False),
        (403, "Permission denied", False),
        (400, "invalid job", False),
        (429, "", False),
    ],
)
def test_which_failures_a_wrong_path_may_cause(status, text, may_be):
    assert error(status, text).may_be_from_a_proxy == may_be


def test_no_credential_is_quoted():
    assert TOKEN not in str(error(400, f"bad header X-Nomad-Token: {TOKEN}"))
    redirect = error(302, headers={"Location": "https://sso.test/login?state=hunter2"})
    assert "a redirect to https://sso.test/login. " in redirect.detail


def test_a_long_reply_is_cut_between_words():
    assert error(418, "seven77 " * 1000).detail.endswith(" seven77 ...")


def test_a_refused_job_names_what_its_volumes_need():
    volumes = {"a": {"Type": "csi"}, "b": {"Type": "host", "Source": "logs", "ReadOnly": True}}
    groups = [{"Volumes": volumes}, {"Tasks": [{"CSIPluginConfig": {"ID": "csi"}}]}]
    request = Request("PUT", "/v1/jobs", {}, {"Job": {"TaskGroups": groups}})
    detail = error(403, "Permission denied", request=request).detail
    needs = (
        "submit-job",
        "csi-mount-volume",
        'mount-readonly in host_volume "logs"',
        "csi-register",
    )
    assert [need for need in needs if need not in detail] == []


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 3 ", 3),
        ("0.5", 0.5),
        ("", 0),
        ("-1", 0),
        ("soon", 0),
        ("Fri, 31 Dec 1999 23:59:59 GMT", 0),
        ("Fri, 31 Dec 99999 23:59:59 GMT", 0),
    ],
)
def test_retry_after(header, seconds):
    assert seconds_to_wait(header) == seconds


def test_retry_after_may_be_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 10**9)
    assert seconds_to_wait(formatdate(10**9 + 30, usegmt=True)) == 30
