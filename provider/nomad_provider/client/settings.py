"""The provider block and the environment, merged into what a connection needs."""

import base64
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_schemas.core import replace_named
from nomad_schemas.provider import ProviderConfig

_VARIABLES = {
    "address": "NOMAD_ADDR",
    "path_prefix": "NOMAD_PATH_PREFIX",
    "region": "NOMAD_REGION",
    "secret_id": "NOMAD_TOKEN",
    "http_auth": "NOMAD_HTTP_AUTH",
    "ca_file": "NOMAD_CACERT",
    "cert_file": "NOMAD_CLIENT_CERT",
    "key_file": "NOMAD_CLIENT_KEY",
    "tls_server_name": "NOMAD_TLS_SERVER_NAME",
}
# For these, "" means none. For the others it means unset, as in the Go provider.
_CLEARABLE = ("path_prefix", "secret_id", "ca_file", "cert_file", "key_file")
_IGNORABLE = ("NOMAD_REGION", "NOMAD_NAMESPACE")
_TRUE, _FALSE = ("1", "t", "true"), ("", "0", "f", "false")
# With "%", so that a path that is escaped already stays as it is.
_SAFE_IN_PATH = "%:@!$&'()*+,;="
TOKEN_HEADER = "X-Nomad-Token"


class Settings(NamedTuple):
    #: The provider block, with the environment filled in.
    config: ProviderConfig
    #: Without credentials or a trailing slash, so it can be shown.
    address: str
    #: Empty, or escaped and with a slash at its start only.
    path_prefix: str
    #: The path that followed the host in `address`, if any.
    ignored_path: str
    #: The `headers` blocks. Names may repeat.
    headers: list[tuple[str, str]]
    #: The headers that carry the token and basic authentication.
    credentials: dict[str, str]
    ca_folder: str
    #: For each argument that came from the environment, its variable.
    sources: dict[str, str]
    #: For the data sources that name no namespace. It never moves a resource.
    namespace: str

    @property
    def path_advice(self) -> str:
        """Return what to add to an error that a wrong path may have caused."""
        if self.path_prefix:
            return (
                f'Check path_prefix (or NOMAD_PATH_PREFIX) too: "{self.path_prefix}/v1/" must lead '
                "to Nomad's /v1/."
            )
        if self.ignored_path:
            return (
                f'The path "{self.ignored_path}" in the address is ignored. If a proxy serves '
                "Nomad under that path, put it in path_prefix (or NOMAD_PATH_PREFIX)."
            )
        return ""

    @property
    def names_certificates(self) -> bool:
        config = self.config
        return any((config.ca_file, config.ca_pem, config.cert_file, config.cert_pem))


def resolve(config: ProviderConfig, environment: Mapping[str, str]) -> Settings:
    ignored = config.ignore_env_vars or {}
    if not ignored and environment.get("TFC_RUN_ID"):
        ignored = dict.fromkeys(_IGNORABLE, True)
    variables = {k: v for k, v in environment.items() if not (k in _IGNORABLE and ignored.get(k))}
    sources = {
        name: variable
        for name, variable in _VARIABLES.items()
        if variables.get(variable) and _is_unset(config, name)
    }
    given = {name: getattr(config, name) or "" for name in _VARIABLES}
    given |= {name: variables[variable] for name, variable in sources.items()}
    trimmed = {name: _trim(text) for name, text in given.items()}
    config = replace_named(config, {**trimmed, "skip_verify": _skip_verify(config, variables)})
    _check_client_certificate(config)
    address, ignored_path, basic_auth = _split_address(config.address or "")
    headers = [
        (header.name, _header_value(header.value, ("headers", index, "value")))
        for index, header in enumerate(config.headers)
    ]
    return Settings(
        config,
        address,
        _path_prefix(config.path_prefix or ""),
        ignored_path,
        headers,
        _credentials(config.secret_id or "", basic_auth or config.http_auth or ""),
        variables.get("NOMAD_CAPATH", ""),
        sources,
        _trim(variables.get("NOMAD_NAMESPACE", "")),
    )


def _is_unset(config: ProviderConfig, name: str) -> bool:
    # A PEM argument beats the variable that names a file, like any other argument.
    if getattr(config, name.replace("_file", "_pem")):
        return False
    value = getattr(config, name)
    return value is None if name in _CLEARABLE else not value


def _trim(text: str) -> str:
    """Drop what `file()` brings along. Spaces stay: a password may end in one."""
    return text.removeprefix("\ufeff").rstrip("\r\n")


def _check_client_certificate(config: ProviderConfig) -> None:
    if bool(config.cert_file or config.cert_pem) != bool(config.key_file or config.key_pem):
        raise ProviderError(
            "Incomplete client certificate",
            "Set both a certificate (cert_file, cert_pem or NOMAD_CLIENT_CERT) and its key "
            "(key_file, key_pem or NOMAD_CLIENT_KEY).",
        )


def _skip_verify(config: ProviderConfig, variables: Mapping[str, str]) -> bool:
    if config.skip_verify is not None:
        return config.skip_verify
    text = variables.get("NOMAD_SKIP_VERIFY", "").strip().lower()
    if text not in _TRUE + _FALSE:
        raise ProviderError("Invalid NOMAD_SKIP_VERIFY", "It must be true or false.")
    return text in _TRUE


def _split_address(text: str) -> tuple[str, str, str]:
    """Return the address, and the path and the `user:password` that it may carry."""
    if not text.strip():
        raise ProviderError("No Nomad address", "Set address in the provider block, or NOMAD_ADDR.")
    try:
        url = urlsplit(text.strip())
        if url.scheme == "unix" and url.path:
            return f"unix://{url.netloc}{url.path}", "", ""
        credentials, _, host = url.netloc.rpartition("@")
        if host.startswith(":") and url.port:  # as in Nomad's own client, this machine
            host = f"127.0.0.1{host}"
        has_host = host.split() == [host] and not host.startswith(":")
        if url.scheme in ("http", "https") and has_host and url.port != 0:
            # As in Nomad's own client, a path in the address plays no part.
            return f"{url.scheme}://{host}", url.path.rstrip("/"), unquote(credentials)
    except ValueError:
        pass
    raise ProviderError(
        "Invalid address",
        "address (or NOMAD_ADDR) must look like https://HOST:4646, http://HOST:4646 or "
        "unix:///PATH.",
        ("address",),
    )


def _path_prefix(text: str) -> str:
    steps = [step for step in text.strip().split("/") if step]
    if "://" in text or "?" in text or "#" in text or {".", ".."} & set(steps):
        raise ProviderError(
            "Invalid path_prefix",
            "path_prefix (or NOMAD_PATH_PREFIX) must be only a path, such as /nomad. It cannot "
            'have a host, "?", "#", "." or "..".',
            ("path_prefix",),
        )
    return "".join(f"/{quote(step, safe=_SAFE_IN_PATH)}" for step in steps)


def _credentials(secret_id: str, basic_auth: str) -> dict[str, str]:
    headers = {}
    if basic_auth:
        user, _, password = basic_auth.partition(":")
        encoded = base64.b64encode(f"{user}:{password}".encode()).decode()
        headers["Authorization"] = f"Basic {encoded}"
    if token := _header_value(secret_id, ("secret_id",)):
        headers[TOKEN_HEADER] = token
    return headers


def _header_value(text: str, path: Path) -> str:
    """Spell a value as the bytes to send."""
    value = _trim(text).strip()
    if not value.replace("\t", " ").isprintable():
        raise ProviderError(
            f"Invalid {path[0]}",
            "It is sent as an HTTP header, which cannot hold a line break or a control character.",
            path,
        )
    return value.encode().decode("latin-1")
