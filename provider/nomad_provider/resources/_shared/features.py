"""Refusing a plan that asks for what the cluster lacks.

Only a clear answer refuses: the cluster may not exist yet, or the token may not be allowed to ask.
"""

import re

from nomad_provider.client import Nomad, NomadError
from nomad_provider.client.errors import RequestError
from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_schemas.core import known

_ENTERPRISE_ONLY = 501


def require_enterprise(
    nomad: Nomad, what: str, path: Path = (), probe: tuple[str, ...] = ("/v1/quotas",)
) -> None:
    """`probe` is an endpoint that only Enterprise serves, with its arguments."""
    try:
        nomad.get(probe[0], *(part if known(part) else "any" for part in probe[1:]))
    except RequestError as error:
        if isinstance(error, NomadError) and error.status == _ENTERPRISE_ONLY:
            raise ProviderError(
                "This needs Nomad Enterprise",
                f"{what} needs Nomad Enterprise, and {nomad.address} is the Community edition.",
                path,
            ) from None


def require_version(nomad: Nomad, version: str, what: str, path: Path) -> None:
    """An older Nomad would drop a field that it does not know, and report success."""
    try:
        gossip = nomad.get_once("/v1/agent/members")
    except RequestError:
        return
    region = nomad.settings.config.region or gossip["ServerRegion"]
    for server in gossip["Members"]:
        build = server["Tags"]["build"]
        serves = server["Status"] == "alive" and server["Tags"]["region"] == region
        if serves and _numbers(build) < _numbers(version):
            raise ProviderError(
                "This needs a newer Nomad",
                f"{what} needs Nomad {version} or later, and {server['Name']} runs {build}.",
                path,
            )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)[:3]]
