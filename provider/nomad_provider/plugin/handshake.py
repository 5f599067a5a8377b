"""How Terraform recognises a plugin, and how the plugin says where it listens."""

import base64
from collections.abc import Mapping

PROTOCOL = 6
COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"


def launched_by_terraform(environment: Mapping[str, str]) -> bool:
    return environment.get("TF_PLUGIN_MAGIC_COOKIE") == COOKIE


def announcement(network: str, address: str, certificate: bytes) -> str:
    """Return the line to print. `certificate` is DER, or empty without TLS."""
    encoded = base64.b64encode(certificate).decode().rstrip("=")
    return f"1|{PROTOCOL}|{network}|{address}|grpc|{encoded}"
