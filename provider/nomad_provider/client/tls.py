"""The TLS settings for talking to an agent."""

import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nomad_provider.client.settings import Settings
from nomad_provider.errors import ProviderError

# The bundled OpenSSL knows only the paths of the machine that built it.
HOST_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Arch, Gentoo
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora, RHEL
    "/etc/pki/tls/certs/ca-bundle.crt",  # Amazon Linux
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",  # Alpine, macOS
)


def context(settings: Settings) -> ssl.SSLContext:
    config = settings.config
    # Not create_default_context: its strict mode refuses certificates that Nomad's CLI accepts.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if config.skip_verify:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    elif config.ca_file or config.ca_pem:
        with _blaming("ca_file" if config.ca_file else "ca_pem"):
            tls.load_verify_locations(cadata=_pem(config.ca_file, config.ca_pem))
    elif settings.ca_folder:
        with _blaming("NOMAD_CAPATH"):
            files = [p for p in sorted(Path(settings.ca_folder).rglob("*")) if p.is_file()]
            tls.load_verify_locations(cadata="\n".join(_pem(str(p), None) for p in files))
    else:
        tls.set_default_verify_paths()  # this honours SSL_CERT_FILE and SSL_CERT_DIR
        if not os.environ.get("SSL_CERT_FILE"):
            for bundle in filter(os.path.isfile, HOST_BUNDLES):
                tls.load_verify_locations(bundle)
                break
    if config.cert_file or config.cert_pem:
        _load_client_certificate(tls, settings)
    return tls


def _load_client_certificate(tls: ssl.SSLContext, settings: Settings) -> None:
    config = settings.config
    names = (
        "cert_file" if config.cert_file else "cert_pem",
        "key_file" if config.key_file else "key_pem",
    )
    # The ssl module reads keys only from files. This one is private and lives for an instant.
    with _blaming(" or ".join(names)), tempfile.NamedTemporaryFile("w") as pair:
        pair.write(
            f"{_pem(config.cert_file, config.cert_pem)}\n{_pem(config.key_file, config.key_pem)}"
        )
        pair.flush()
        tls.load_cert_chain(pair.name, password="")  # without a password, OpenSSL would prompt


def _pem(file: str | None, text: str | None) -> str:
    """Return PEM as ASCII. Anything else in it is a byte-order mark or a comment."""
    data = Path(file).read_bytes() if file else (text or "").encode()
    return data.decode("ascii", "ignore")


@contextmanager
def _blaming(argument: str) -> Iterator[None]:
    try:
        yield
    except (ssl.SSLError, ValueError) as error:
        reason = getattr(error, "reason", None) or "no usable PEM data"
        raise ProviderError(f"Invalid {argument}", f"It cannot be loaded: {reason}.") from error
    except OSError as error:
        raise ProviderError(
            f"Cannot read {argument}", f"{error.filename}: {error.strerror}."
        ) from error
