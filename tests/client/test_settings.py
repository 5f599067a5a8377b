import pytest

from nomad_provider.client.proxies import proxy_for
from nomad_provider.client.settings import resolve
from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.provider import Header, ProviderConfig

ADDRESS = "https://nomad.test:4646"
PLACE = {"NOMAD_REGION": "mars", "NOMAD_NAMESPACE": "team"}


def settings(environment=(), **arguments):
    config = ProviderConfig(**{"headers": [], **arguments})
    return resolve(config, {"NOMAD_ADDR": ADDRESS, **dict(environment)})


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("", ADDRESS),
        ("\ufeffHTTP://nomad.test:4646/ui/jobs\r\n", "http://nomad.test:4646"),
        ("https://user:secret@[::1]:4646/", "https://[::1]:4646"),
        ("http://:4646", "http://127.0.0.1:4646"),
        ("https://user:secret@:4646", "https://127.0.0.1:4646"),
        ("unix:///secrets/api.sock", "unix:///secrets/api.sock"),
    ],
)
def test_addresses(given, address):
    assert settings(address=given).address == address


@pytest.mark.parametrize(
    "address",
    [
        "nomad.test:4646",
        "ftp://a",
        "http://",
        "http://:",
        "http://a b",
        "http://a:99999",
        "http://[",
        "unix://",
    ],
)
def test_bad_addresses(address):
    with pytest.raises(ProviderError, match="Invalid address"):
        settings(address=address)


@pytest.mark.parametrize(
    ("given", "prefix"),
    [
        (None, "/from-env"),
        ("", ""),
        ("/", ""),
        ("nomad", "/nomad"),
        ("\ufeff/teams//nomad/\r\n", "/teams/nomad"),
        ("/zürich ops/{}", "/z%C3%BCrich%20ops/%7B%7D"),
        ("/a%2Fb/http:nomad", "/a%2Fb/http:nomad"),
    ],
)
def test_path_prefixes(given, prefix):
    assert settings({"NOMAD_PATH_PREFIX": "from-env"}, path_prefix=given).path_prefix == prefix


@pytest.mark.parametrize("prefix", ["https://nomad.test/nomad", "/a?b=c", "/a#b", "/a/../b"])
def test_bad_path_prefixes(prefix):
    with pytest.raises(ProviderError, match="Invalid path_prefix"):
        settings(path_prefix=prefix)


def test_credentials_in_the_address_beat_http_auth():
    found = settings(address="https://user:p%40ss@nomad.test", http_auth="other:one")
    assert found.credentials == {"Authorization": "Basic dXNlcjpwQHNz"}


def test_an_empty_argument_switches_off_the_token_and_certificates():
    variables = ("NOMAD_TOKEN", "NOMAD_CACERT", "NOMAD_CLIENT_CERT", "NOMAD_CLIENT_KEY")
    environment = dict.fromkeys(variables, "for-another-cluster")
    found = settings(environment, secret_id="", ca_file="", cert_file="", key_file="")
    assert (found.credentials, found.names_certificates) == ({}, False)


@pytest.mark.parametrize(
    ("run_id", "ignore", "expected"),
    [
        ("", None, ("mars", "team")),
        ("", {"NOMAD_NAMESPACE": True, "NOMAD_ADDR": True}, ("mars", "")),
        ("run-1", {}, ("", "")),
        ("run-1", {"NOMAD_REGION": False}, ("mars", "team")),
    ],
)
def test_ignored_variables(run_id, ignore, expected):
    found = settings({**PLACE, "TFC_RUN_ID": run_id}, ignore_env_vars=ignore)
    assert (found.config.region, found.namespace) == expected


@pytest.mark.parametrize(
    ("environment", "arguments", "message"),
    [
        ({"NOMAD_ADDR": ""}, {}, "No Nomad address"),
        ({"NOMAD_SKIP_VERIFY": "maybe"}, {}, "Invalid NOMAD_SKIP_VERIFY"),
        ({"NOMAD_CLIENT_KEY": "key.pem"}, {}, "Incomplete client certificate"),
        ({}, {"cert_pem": "text"}, "Incomplete client certificate"),
        ({}, {"secret_id": "two\nlines"}, "Invalid secret_id"),
        ({}, {"headers": [Header(name="A", value="b\r\nC: d")]}, "Invalid headers"),
    ],
)
def test_bad_settings(environment, arguments, message):
    with pytest.raises(ProviderError, match=message):
        settings(environment, **arguments)


@pytest.mark.parametrize(
    ("origin", "no_proxy", "direct"),
    [
        ("https://localhost:4646", "", True),
        ("https://127.0.0.2", "", True),
        ("https://[::1]", "", True),
        ("https://a.corp.test", "", False),
        ("https://a.corp.test", "*", True),
        ("https://a.corp.test", "other.test, CORP.test", True),
        ("https://a.corp.test", "*.corp.test", True),
        ("https://corp.test", ".corp.test", False),
        ("https://acorp.test", "corp.test", False),
        ("https://corp.test:4646", "corp.test:4646", True),
        ("https://corp.test", "corp.test:4646", False),
        ("https://192.0.2.7:4646", "192.0.2.0/24", True),
        ("https://192.0.2.7:4646", "192.0.2.8", False),
    ],
)
def test_which_origins_use_the_proxy(origin, no_proxy, direct, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    monkeypatch.setenv("no_proxy", "")
    assert proxy_for(origin) == ("" if direct else "http://proxy.test:3128")
