"""The provider block and the environment, merged into what a connection needs."""

import base64
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from nomad_provider.errors import Path, ProviderError
from nomad_schemas.core import replace
from nomad_schemas.provider import ProviderConfig

_VARIABLES = {
    "address": "NOMAD_ADDR",
    "region": "NOMAD_REGION",
    "secret_id": "NOMAD_TOKEN",
    "http_auth": "NOMAD_HTTP_AUTH",
    "ca_file": "NOMAD_CACERT",
    "cert_file": "NOMAD_CLIENT_CERT",
    "key_file": "NOMAD_CLIENT_KEY",
    "tls_server_name": "NOMAD_TLS_SERVER_NAME",
}
_IGNORABLE = ("NOMAD_REGION", "NOMAD_NAMESPACE")
_TRUE, _FALSE = ("1", "t", "true"), ("", "0", "f", "false")
TOKEN_HEADER = "X-Nomad-Token"


class Settings(NamedTuple):
    #: The provider block, with the environment filled in.
    config: ProviderConfig
    #: Without credentials or a trailing slash, so it can be shown.
    address: str
    headers: dict[str, str]
    ca_folder: str
    #: For the data sources that name no namespace. It never moves a resource.
    namespace: str


def resolve(config: ProviderConfig, environment: Mapping[str, str]) -> Settings:
    ignored = config.ignore_env_vars or {}
    if not ignored and environment.get("TFC_RUN_ID"):
        ignored = dict.fromkeys(_IGNORABLE, True)
    variables = {k: v for k, v in environment.items() if not (k in _IGNORABLE and ignored.get(k))}
    merged = {
        name: variables.get(variable, "")
        for name, variable in _VARIABLES.items()
        # A PEM argument beats the variable that names a file, like any other argument.
        if not getattr(config, name) and not getattr(config, name.replace("_file", "_pem"))
    }
    config = replace(config, **merged, skip_verify=_skip_verify(config, variables))
    if bool(config.cert_file or config.cert_pem) != bool(config.key_file or config.key_pem):
        raise ProviderError(
            "Incomplete client certificate",
            "Set both a certificate (cert_file or cert_pem) and its key (key_file or key_pem).",
        )
    address, credentials = _split_address(config.address or "")
    return Settings(
        config,
        address,
        _headers(config, config.http_auth or credentials),
        variables.get("NOMAD_CAPATH", ""),
        variables.get("NOMAD_NAMESPACE", ""),
    )


def _skip_verify(config: ProviderConfig, variables: Mapping[str, str]) -> bool:
    if config.skip_verify is not None:
        return config.skip_verify
    text = variables.get("NOMAD_SKIP_VERIFY", "").strip().lower()
    if text not in _TRUE + _FALSE:
        raise ProviderError("Invalid NOMAD_SKIP_VERIFY", "It must be true or false.")
    return text in _TRUE


def _split_address(text: str) -> tuple[str, str]:
    """Return the address and the `user:password` that it may carry."""
    if not text.strip():
        raise ProviderError("No Nomad address", "Set address in the provider block, or NOMAD_ADDR.")
    try:
        url = urlsplit(text.strip())
        if url.scheme == "unix" and url.path:
            return f"unix://{url.netloc}{url.path}", ""
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            credentials, _, host = url.netloc.rpartition("@")
            # As in Nomad's own client, a path in the address plays no part.
            return f"{url.scheme}://{host}", unquote(credentials)
    except ValueError:
        pass
    raise ProviderError(
        "Invalid address",
        "address (or NOMAD_ADDR) must look like https://HOST:4646, http://HOST:4646 or "
        "unix:///PATH.",
        ("address",),
    )


def _headers(config: ProviderConfig, basic_auth: str) -> dict[str, str]:
    headers: dict[str, str] = {}
    for index, header in enumerate(config.headers):
        name, value = header.name.title(), _header_value(header.value, ("headers", index, "value"))
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    if basic_auth:
        user, _, password = basic_auth.partition(":")
        headers["Authorization"] = (
            "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        )
    if token := _header_value(config.secret_id or "", ("secret_id",)):
        headers[TOKEN_HEADER] = token
    return headers


def _header_value(text: str, path: Path) -> str:
    """Trim what `file()` brings along, and spell the rest as the bytes to send."""
    value = text.removeprefix("\ufeff").strip()
    if not value.replace("\t", " ").isprintable():
        raise ProviderError(
            f"Invalid {path[0]}", "An HTTP header cannot hold a line break or control code.", path
        )
    return value.encode().decode("latin-1")
