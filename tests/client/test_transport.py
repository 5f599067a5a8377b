"""Why no reply came, and which redirects are followed."""

import ssl

import pytest
from urllib3 import exceptions

from nomad_provider.client.transport import _explain, _upgrade_to_tls


def caused(error, cause):
    error.__cause__ = cause
    return error


def handshake(kind=ssl.SSLError, **details):
    cause = kind()
    vars(cause).update(details)
    return caused(exceptions.SSLError(), cause)


def untrusted(code, message):
    return handshake(ssl.SSLCertVerificationError, verify_code=code, verify_message=message)


def unconnected(cause):
    return caused(exceptions.NewConnectionError(None, ""), cause)


@pytest.mark.parametrize(
    ("error", "words", "worth_retrying", "may_have_happened"),
    [
        (unconnected(ConnectionRefusedError("refused")), "refused", True, False),
        (unconnected(FileNotFoundError("no such socket")), "no such socket", False, False),
        (exceptions.ConnectTimeoutError(), "no answer within 10 s", False, False),
        (exceptions.ReadTimeoutError(None, "", ""), "no answer within 10 s", False, True),
        (caused(exceptions.ProtocolError(), ConnectionResetError("reset")), "broke", True, True),
        (untrusted(62, "Hostname mismatch"), "Check tls_server_name", False, False),
        (untrusted(20, "unable to get local issuer"), "Check ca_file or ca_pem", False, False),
        (handshake(reason="TLSV13_ALERT_CERTIFICATE_REQUIRED"), "Check cert_file", False, False),
        (handshake(reason="WRONG_VERSION_NUMBER"), "Check that it serves HTTPS", False, False),
    ],
)
def test_a_failure_is_explained(error, words, worth_retrying, may_have_happened):
    found = _explain("https://localhost:4646", error, elapsed=10.2)
    assert words in found.detail
    assert (found.transient, found.ambiguous) == (worth_retrying, may_have_happened)


def test_a_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://me:hunter2@proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", "other.test")
    found = _explain("https://nomad.test", exceptions.ConnectTimeoutError(), elapsed=10)
    assert found.detail.startswith("https://nomad.test (through the proxy proxy.test:3128): ")


@pytest.mark.parametrize(
    ("origin", "location", "followed_to"),
    [
        ("http://a.test", "https://a.test:8443/v1/jobs", "https://a.test:8443"),
        ("http://a.test", "https://b.test/v1/jobs", ""),
        ("http://a.test", "https://a.test@b.test/", ""),
        ("http://a.test", "http://a.test:81/", ""),
        ("https://a.test", "https://a.test:8443/", ""),
    ],
)
def test_credentials_follow_only_an_upgrade_to_tls_on_the_same_host(origin, location, followed_to):
    assert _upgrade_to_tls(origin, location) == followed_to
