"""The TLS settings for talking to an agent."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nomad_provider.client.settings import Settings
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.support.key_pair import load_key_pair

_NO_CERTIFICATE = "It holds no certificate in PEM form."


def context(settings: Settings) -> ssl.SSLContext:
    config = settings.config
    # Not create_default_context: its strict mode refuses certificates that Nomad's CLI accepts.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if config.ca_file or config.ca_pem:
        argument, authorities = _material(settings, "ca")
        with _blaming(settings, argument, _NO_CERTIFICATE):
            tls.load_verify_locations(cadata=authorities)
    elif settings.ca_folder:
        with _blaming(settings, "NOMAD_CAPATH", "It must be a folder of PEM certificates."):
            files = filter(Path.is_file, sorted(Path(settings.ca_folder).rglob("*")))
            tls.load_verify_locations(cadata="\n".join(_ascii(f.read_bytes()) for f in files))
    elif not config.skip_verify:
        with _blaming(settings, "SSL_CERT_FILE", _NO_CERTIFICATE):
            host.trust_system_authorities(tls)
    if config.skip_verify:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    if config.cert_file or config.cert_pem:
        _load_client_certificate(tls, settings)
    return tls


def _load_client_certificate(tls: ssl.SSLContext, settings: Settings) -> None:
    certificate_argument, certificate = _material(settings, "cert")
    key_argument, key = _material(settings, "key")
    # Loaded alone first, since OpenSSL does not say which half of a pair is at fault.
    with _blaming(settings, certificate_argument, _NO_CERTIFICATE):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate)
    with _blaming(settings, key_argument, "It holds no unencrypted private key in PEM form."):
        load_key_pair(tls, certificate, key)


def _material(settings: Settings, kind: str) -> tuple[str, str]:
    """Return the argument that supplies `ca`, `cert` or `key`, and its PEM."""
    file_argument, pem_argument = f"{kind}_file", f"{kind}_pem"
    file = getattr(settings.config, file_argument)
    if not file:
        return pem_argument, _ascii(getattr(settings.config, pem_argument).encode())
    with _blaming(settings, file_argument, f"It takes a path. PEM text goes in {pem_argument}."):
        if "-----" in file or "\n" in file:  # quoting it as a missing file would show the key
            raise ValueError
        return file_argument, _ascii(Path(file).read_bytes())


def _ascii(pem: bytes) -> str:
    """PEM is ASCII. Anything else in it is a byte-order mark or a comment."""
    return pem.decode("ascii", "ignore")


@contextmanager
def _blaming(settings: Settings, argument: str, problem: str) -> Iterator[None]:
    source = settings.sources.get(argument, argument)
    path = () if source.isupper() else (argument,)
    try:
        yield
    except (ssl.SSLError, ValueError) as error:
        if getattr(error, "reason", "") in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH"):
            problem = "The key does not belong to the client certificate."
        raise ProviderError(f"Invalid {source}", problem, path) from error
    except OSError as error:
        detail = f"{error.filename}: {error.strerror}."
        raise ProviderError(f"Cannot read {source}", detail, path) from error
