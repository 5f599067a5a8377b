"""Refusing at plan a token lifetime that the servers would refuse.

Otherwise a replacement would delete a token and then fail to make its successor. Only a server
of the deciding region knows the limits; through any other agent, the check is left to Nomad.
"""

from nomad_provider.client import Nomad, NomadError, UnreachableError
from nomad_provider.resources._shared.rules import invalid
from nomad_schemas.core.units import SECOND, format_duration, parse_duration

_SHORTEST_TOKEN_LIFE = 60 * SECOND
_LONGEST_TOKEN_LIFE = 24 * 3600 * SECOND


def require_token_lifetime(nomad: Nomad, ttl: str, attribute: str) -> None:
    try:
        config = nomad.get_once("/v1/agent/self")["config"]
    except (NomadError, UnreachableError):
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
