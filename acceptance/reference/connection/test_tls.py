import codecs
import shutil

import pytest

from acceptance.reference.connection.certificates import Authority
from acceptance.support.client import connect
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from tools.dev_agent import Agent
from tools.fault_proxy import Answer

SERVER_NAME = "server.global.nomad"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ca"))


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("other-ca"))


@pytest.fixture(scope="module")
def user(authority):
    return authority.issue("cli.global.nomad")


@pytest.fixture(scope="module")
def secure(authority, user):
    """An agent that demands a client certificate."""
    server = authority.issue(SERVER_NAME)
    settings = f"""tls {{
      http                = true
      verify_https_client = true
      ca_file             = "{authority.cert}"
      cert_file           = "{server.cert}"
      key_file            = "{server.key}"
    }}"""
    trust = {"verify": str(authority.cert), "cert": tuple(map(str, user))}
    with Agent(settings=settings, tls=trust) as agent:
        yield agent


@pytest.fixture
def files(authority, user):
    return {"ca_file": str(authority.cert), "cert_file": str(user.cert), "key_file": str(user.key)}


def by_name(agent):
    """An address that the agent's certificate does not hold."""
    return f"https://localhost:{agent.port}"


def saved_on_windows(file):
    return codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n")


def failure(agent, environment=(), **arguments):
    with pytest.raises(ProviderError) as caught:
        connect(agent, environment, **arguments).get("/v1/regions")
    return caught.value


@pytest.mark.core
@pytest.mark.both_clis
def test_arguments(terraform, read_through, secure, authority, user, stranger, files):
    terraform.use(secure)
    terraform.environment["NOMAD_CACERT"] = str(stranger.cert)  # every argument must beat it
    sources = {"ca": authority.cert, "cert": user.cert, "key": user.key}
    for kind, file in sources.items():
        terraform.write(saved_on_windows(file), f"{kind}.pem")
    read_through(
        files={f"{kind}_file": f"{kind}.pem" for kind in sources},
        pem={f"{kind}_pem": saved_on_windows(file).decode() for kind, file in sources.items()},
        named={**files, "address": by_name(secure), "tls_server_name": SERVER_NAME},
        unverified={**files, "ca_file": None, "address": by_name(secure), "skip_verify": True},
    )


@pytest.mark.both_clis
def test_variables(terraform, read_through, secure, authority, user, tmp_path):
    terraform.use(secure)
    terraform.environment.update(
        NOMAD_ADDR=by_name(secure),
        NOMAD_TLS_SERVER_NAME=SERVER_NAME,
        NOMAD_CACERT=str(authority.cert),
        NOMAD_CLIENT_CERT=str(user.cert),
        NOMAD_CLIENT_KEY=str(user.key),
    )
    read_through(bare={})
    (folder := tmp_path / "authorities").mkdir()
    shutil.copy(terraform.environment.pop("NOMAD_CACERT"), folder)
    terraform.environment["NOMAD_CAPATH"] = str(folder)
    read_through(bare={})
    terraform.environment.update(NOMAD_CAPATH="", NOMAD_SKIP_VERIFY="true")
    read_through(bare={})


@pytest.mark.example("provider")
def test_example(example, terraform, secure, authority, user):
    terraform.use(secure)
    (terraform.folder / "tls").mkdir()
    for file in (authority.cert, *user):
        shutil.copy(file, terraform.folder / "tls")
    terraform.declare("data", "nomad_node_pool", "all", name="all")
    example(nomad_address=by_name(secure))
    assert terraform.state("data.nomad_node_pool.all")["description"]


def test_other_sources_of_trust(secure, authority, stranger, files, tmp_path, monkeypatch):
    def reaches(**environment):
        client = connect(secure, environment, **{**files, "ca_file": None})
        return client.get("/v1/regions") == ["global"]

    shutil.copy(stranger.cert, tmp_path / "first.crt")
    (tmp_path / "second.crt").write_bytes(saved_on_windows(authority.cert))
    assert reaches(NOMAD_CAPATH=str(tmp_path))
    assert reaches(NOMAD_SKIP_VERIFY="TRUE")
    with monkeypatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(authority.cert))
        assert reaches()
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with monkeypatch.context() as patch:
        patch.setenv("SSL_CERT_DIR", str(tmp_path))
        assert reaches()
    with pytest.raises(ProviderError, match="not trusted"):
        reaches()
    # A distribution that keeps its bundle elsewhere than Debian does.
    monkeypatch.setattr(host, "CA_BUNDLES", (str(tmp_path / "absent"), str(authority.cert)))
    assert reaches()


def test_failed_handshakes_name_the_setting(secure, nomad, stranger, files):
    impostor = stranger.issue("cli.global.nomad")
    cases = [
        ({"ca_file": str(stranger.cert)}, "Check ca_file"),
        ({"address": by_name(secure)}, "Check tls_server_name"),
        ({"tls_server_name": "client.mars.nomad"}, "Check tls_server_name"),
        ({"cert_file": None, "key_file": None}, "Check cert_file"),
        ({"cert_file": str(impostor.cert), "key_file": str(impostor.key)}, "Check cert_file"),
        ({"address": f"https://127.0.0.1:{nomad.port}"}, "Check that it serves HTTPS"),
        ({"address": f"http://127.0.0.1:{secure.port}"}, "HTTP request to an HTTPS server"),
    ]
    for change, advice in cases:
        detail = failure(secure, **{**files, **change}).detail
        assert advice in detail
        assert change.get("address", secure.address) in detail


def test_skip_verify_false_beats_its_variable(secure, stranger, files):
    arguments = {**files, "ca_file": str(stranger.cert), "skip_verify": False}
    assert "not trusted" in failure(secure, {"NOMAD_SKIP_VERIFY": "1"}, **arguments).detail


def test_bad_certificates_name_the_argument(secure, user, stranger, files):
    key = user.key.read_text()
    cases = [
        ("ca_file", "absent.pem", "Cannot read ca_file: absent.pem: No such file"),
        ("ca_file", str(user.key), "Invalid ca_file: It holds no certificate"),
        ("ca_pem", "ca.pem", "Invalid ca_pem: It holds no certificate"),
        ("cert_pem", key, "Invalid cert_pem: It holds no certificate"),
        ("key_pem", key[:100], "Invalid key_pem: It holds no unencrypted private key"),
        ("key_file", str(stranger.issue("other").key), "key does not belong"),
        ("key_file", key, "Invalid key_file: It takes a path. PEM text goes in key_pem"),
    ]
    for argument, value, message in cases:
        error = failure(secure, **{**files, argument.replace("pem", "file"): None, argument: value})
        assert message in str(error)
        assert error.path == (argument,)
        assert key.splitlines()[1] not in str(error)


@pytest.mark.parametrize("variable", ["NOMAD_CACERT", "NOMAD_CAPATH"])
def test_a_bad_variable_is_named(secure, variable):
    assert variable in failure(secure, {variable: "absent"}).summary


def test_a_redirect_to_https_on_the_same_host_is_followed(secure, proxy, files):
    redirect = Answer(308, headers={"Location": f"{secure.address}/v1/node/pools"})
    proxy.inject(redirect, "PUT /v1/node/pools")
    client = connect(secure, address=proxy.address, **files)
    client.put("/v1/node/pools", body={"Name": "upgraded"})
    assert client.get("/v1/node/pool/{}", "upgraded")["Name"] == "upgraded"
    assert [r.method for r in proxy.requests if r.path.startswith("/v1/node/")] == ["PUT"]
