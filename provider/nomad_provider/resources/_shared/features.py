"""Refusing a plan that asks for what the cluster lacks.

Only a clear answer refuses: the cluster may not exist yet, or the token may not be allowed to ask.
"""

import re
from collections.abc import Mapping

from nomad_provider.client import Nomad, NomadError, RequestError
from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_provider.resources._shared.rules import invalid, is_set
from nomad_schemas.core import Model
from nomad_schemas.core.units import SECOND, format_duration, parse_duration
from nomad_schemas.core.walk import arguments, spell

_ENTERPRISE_ONLY = 501
_SHORTEST_TOKEN_LIFE = 60 * SECOND
_LONGEST_TOKEN_LIFE = 24 * 3600 * SECOND


def require_features(nomad: Nomad, config: Model, needs: Mapping[str, str]) -> None:
    """`needs` has "Enterprise", "1.7" or "Enterprise 1.7" for an argument, at any depth."""
    for field, holder, path in arguments(config):
        if is_set(value := getattr(holder, field.name)) and value != field.default:
            for need in needs.get(field.name, "").split():
                if need == "Enterprise":
                    require_enterprise(nomad, spell(path), path[:1])
                else:
                    require_version(nomad, need, spell(path), path[:1])


def require_enterprise(nomad: Nomad, what: str, path: Path = ()) -> None:
    try:
        nomad.get_once("/v1/quotas")  # the Community edition refuses this before it checks a token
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


def require_token_lifetime(nomad: Nomad, ttl: str, attribute: str) -> None:
    """Otherwise a replacement would delete a token, and then fail to make its successor.

    Only a server of the deciding region knows the limits. Any other agent leaves it to the apply.
    """
    try:
        config = nomad.get_once("/v1/agent/self")["config"]
    except RequestError:
        return
    if not config["Server"]["Enabled"]:
        return
    deciding_regions = {nomad.settings.config.region, config["Server"]["AuthoritativeRegion"]}
    if deciding_regions - {None, "", config["Region"]}:
        return
    shortest = config["ACL"]["TokenMinExpirationTTL"] or _SHORTEST_TOKEN_LIFE
    longest = config["ACL"]["TokenMaxExpirationTTL"] or _LONGEST_TOKEN_LIFE
    if not shortest <= parse_duration(ttl) <= longest:
        raise invalid(
            attribute,
            f"must be between {format_duration(shortest)} and {format_duration(longest)}, "
            "the servers' token_min_expiration_ttl and token_max_expiration_ttl",
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)[:3]]
