"""The TLS settings for talking to an agent."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nomad_provider.client.settings import Settings
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.support.encodings import why_not_utf8
from nomad_provider.support.key_pair import load_key_pair

_NO_CERTIFICATE = "It holds no certificate in PEM form. Convert one that is DER or PKCS #12."
_BEGIN_IN_BASE64 = "LS0tLS1CRUdJ"


def context(settings: Settings) -> ssl.SSLContext:
    config = settings.config
    # Not create_default_context: its strict mode refuses certificates that Nomad's CLI accepts.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if config.ca_file or config.ca_pem:
        argument, authorities = _material(settings, "ca")
        with _blaming(settings, argument, _NO_CERTIFICATE):
            _trust(tls, authorities)
    elif settings.ca_folder and not config.skip_verify:
        with _blaming(settings, "NOMAD_CAPATH", "It must be a folder of PEM certificates."):
            folder = Path(settings.ca_folder)  # Nomad's own client also takes one file
            files = filter(Path.is_file, [folder, *sorted(folder.rglob("*"))])
            _trust(tls, "\n".join(map(_read, files)))
    elif not config.skip_verify:
        with _blaming(settings, "SSL_CERT_FILE", _NO_CERTIFICATE):
            if os.path.isfile(file := os.environ.get("SSL_CERT_FILE", "")):
                _read(Path(file))  # to name a wrong encoding
            host.trust_system_authorities(tls)
    if config.skip_verify:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    if config.cert_file or config.cert_pem:
        _load_client_certificate(tls, settings)
    return tls


def _trust(tls: ssl.SSLContext, pem: str) -> None:
    """As in Nomad's own client, a damaged certificate does not spoil the others."""
    for certificate in re.split("(?=-----BEGIN)", pem):
        with suppress(ssl.SSLError, ValueError):
            tls.load_verify_locations(cadata=certificate)
    if not tls.cert_store_stats()["x509"]:
        raise ValueError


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
        pem = getattr(settings.config, pem_argument)
        if pem.startswith(_BEGIN_IN_BASE64):
            detail = "It is PEM that was encoded once more, as Base64. Use base64decode()."
            raise ProviderError(f"Invalid {pem_argument}", detail, (pem_argument,))
        return pem_argument, _ascii(pem.encode())
    with _blaming(settings, file_argument, f"It takes a path. PEM text goes in {pem_argument}."):
        # Quoting it as a missing file would show the key.
        if "-----" in file or "\n" in file or file.startswith(_BEGIN_IN_BASE64):
            raise ValueError
        return file_argument, _read(Path(file))


def _read(file: Path) -> str:
    content = file.read_bytes()
    if b"-----BEGIN" not in content and b"-----BEGIN" in content.replace(b"\0", b""):
        raise UnicodeError(f"{file} cannot be decoded: {why_not_utf8(content)}.")
    return _ascii(content)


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
        elif isinstance(error, UnicodeError):
            problem = str(error)
        raise ProviderError(f"Invalid {source}", problem, path) from error
    except OSError as error:
        detail = f"{error.filename}: {error.strerror}."
        raise ProviderError(f"Cannot read {source}", detail, path) from error
