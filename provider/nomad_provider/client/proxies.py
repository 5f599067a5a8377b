"""The proxy that the environment names, chosen by the rules of Nomad's own client."""

import ipaddress
import os
from urllib.parse import urlsplit


def proxy_for(origin: str) -> str:
    url = urlsplit(origin)
    proxy = _variable(f"{url.scheme}_proxy")
    exempt = ["127.0.0.0/8", "::1", *_variable("no_proxy").lower().replace(",", " ").split()]
    host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
    if not proxy or host == "localhost" or any(_covers(entry, host, port) for entry in exempt):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return (os.environ.get(name.upper()) or os.environ.get(name, "")).strip()


def _covers(entry: str, host: str, port: int) -> bool:
    """An entry is `*`, a network, or a domain. One with a leading dot covers only subdomains."""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        domain = entry.removeprefix("*").removesuffix(f":{port}")
        return entry == "*" or host == domain or host.endswith("." + domain.removeprefix("."))
