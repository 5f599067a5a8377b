"""The provider block's certificates: each is loaded, or blamed by the name that the user gave."""

import ssl
from base64 import b64encode
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from nomad_provider.client import tls
from nomad_provider.client.settings import resolve
from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.provider import ProviderConfig


def certificate_and_key():
    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test")
    valid = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return (
        builder.sign(key, None).public_bytes(pem).decode(),
        key.private_bytes(pem, form, serialization.NoEncryption()).decode(),
    )


CERTIFICATE, KEY = certificate_and_key()
OTHER_KEY = certificate_and_key()[1]
PAIR = {"skip_verify": True, "cert_pem": CERTIFICATE}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "ca").mkdir()
    saved_on_windows = "\ufeff" + CERTIFICATE.replace("\n", "\r\n")
    (tmp_path / "ca/ca.pem").write_bytes(saved_on_windows.encode())
    (tmp_path / "key.pem").write_text(KEY)
    (tmp_path / "wide").mkdir()
    (tmp_path / "wide/ca.pem").write_text(CERTIFICATE, encoding="utf-16")
    (tmp_path / "wide/key.pem").write_text(KEY, encoding="utf-16-le")
    (tmp_path / "wide/other.pem").write_text(CERTIFICATE)
    (tmp_path / "ca.der").write_bytes(ssl.PEM_cert_to_DER_cert(CERTIFICATE))
    monkeypatch.chdir(tmp_path)


def context(**given):
    variables = {name: value for name, value in given.items() if name.isupper()}
    arguments = {name: value for name, value in given.items() if name.islower()}
    return tls.context(resolve(ProviderConfig(address="https://a.test", **arguments), variables))


@pytest.mark.parametrize(
    "given",
    [
        {"ca_pem": CERTIFICATE},
        {"ca_pem": f"{CERTIFICATE[:60]}\n-----END CERTIFICATE-----\n{CERTIFICATE}"},
        {"ca_file": "ca/ca.pem"},
        {"NOMAD_CAPATH": "ca"},
        {"NOMAD_CAPATH": "ca/ca.pem"},
        {"ca_pem": CERTIFICATE, "cert_file": "ca/ca.pem", "key_pem": KEY},
    ],
    ids=lambda given: "+".join(given),
)
def test_a_named_authority_is_the_only_one_trusted(given):
    found = context(**given)
    assert (found.verify_mode, found.check_hostname) == (ssl.CERT_REQUIRED, True)
    assert found.cert_store_stats()["x509"] == 1


def test_otherwise_the_hosts_authorities_are(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "ca/ca.pem")
    monkeypatch.setenv("SSL_CERT_DIR", "missing")
    assert context().cert_store_stats()["x509"] == 1
    assert context(skip_verify=True).verify_mode == ssl.CERT_NONE


def test_ssl_cert_dir_may_hold_certificates_under_any_name(monkeypatch, tmp_path):
    (tmp_path / "ca/README").write_text("No certificate.")
    (tmp_path / "ca/broken.crt").write_text(CERTIFICATE[:100])
    (tmp_path / "other.pem").write_text(certificate_and_key()[0])
    monkeypatch.setenv("SSL_CERT_FILE", "other.pem")
    monkeypatch.setenv("SSL_CERT_DIR", "missing:ca")
    assert context().cert_store_stats()["x509"] == 2
    (tmp_path / "other.pem").write_text("")
    assert context().cert_store_stats()["x509"] == 1


def test_ssl_cert_file_in_another_encoding_is_named(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "wide/ca.pem")
    with pytest.raises(ProviderError, match=r"Invalid SSL_CERT_FILE: .*UTF-16"):
        context()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"ca_pem": "text"}, "Invalid ca_pem: It holds no certificate"),
        ({"NOMAD_CACERT": "missing.pem"}, "Cannot read NOMAD_CACERT: missing.pem"),
        ({"NOMAD_CAPATH": "missing"}, "Invalid NOMAD_CAPATH"),
        (PAIR | {"cert_pem": KEY, "key_pem": KEY}, "Invalid cert_pem: It holds no certificate"),
        (PAIR | {"key_pem": CERTIFICATE}, "Invalid key_pem: It holds no unencrypted private key"),
        (PAIR | {"key_pem": OTHER_KEY}, "Invalid key_pem: The key does not belong"),
        (PAIR | {"key_file": KEY}, "Invalid key_file: It takes a path"),
        (PAIR | {"key_file": b64encode(KEY.encode()).decode()}, "key_file: It takes a path"),
        ({"ca_file": "wide/ca.pem"}, "Invalid ca_file: .*UTF-16"),
        ({"NOMAD_CAPATH": "wide"}, "Invalid NOMAD_CAPATH: .*ca.pem.*UTF-16"),
        (PAIR | {"key_file": "wide/key.pem"}, "Invalid key_file: .*UTF-16"),
        ({"ca_file": "ca.der"}, "Invalid ca_file: .*DER"),
        ({"ca_pem": b64encode(CERTIFICATE.encode()).decode()}, "Invalid ca_pem: .*Base64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_material_is_blamed_and_not_quoted(given, words):
    with pytest.raises(ProviderError, match=words) as caught:
        context(**given)
    assert "BEGIN" not in str(caught.value)
