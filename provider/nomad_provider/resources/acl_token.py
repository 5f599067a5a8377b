from datetime import UTC, datetime

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import Prerequisite
from nomad_provider.framework.lists import Listing
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.acl_writes import WithGeneratedId
from nomad_provider.resources._shared.features import require_token_lifetime
from nomad_provider.resources._shared.rules import invalid, is_set
from nomad_provider.resources._shared.swapping import replace_only_if_certain
from nomad_provider.resources.acl_role import AclRoles
from nomad_schemas.acl.token import AclToken
from nomad_schemas.core import UNKNOWN, from_api, replace
from nomad_schemas.core.units import parse_duration


def _has_ttl(token: AclToken) -> bool:
    return is_set(token.expiration_ttl) and parse_duration(token.expiration_ttl) != 0


def _has_expired(token: AclToken) -> bool:
    ends = token.expiration_time
    return bool(ends) and datetime.fromisoformat(ends) <= datetime.now(UTC)


class AclTokens(WithGeneratedId[AclToken], name="nomad_acl_token"):
    path = "/v1/acl/token/{}"
    # Each login makes a token. The oldest come first.
    listed_in = Listing("/v1/acl/tokens", "AccessorID", per_page=5000)
    takes_over = False
    prerequisites = {"role": Prerequisite("ACL role", AclRoles.path, key="id")}

    def validate(self, config: AclToken) -> None:
        if config.type == "client" and not config.policies and not config.role:
            raise invalid("policies", "or a role block must be set for a client token")
        for grant in ("policies", "role"):
            if config.type == "management" and is_set(getattr(config, grant)):
                raise invalid(grant, "cannot be set for a management token")

    def plan(self, change: Change[AclToken]) -> None:
        prior, planned = change.prior, change.planned
        replace_only_if_certain(change)  # so that create_before_destroy can rotate it
        if (prior is None or change.swaps) and _has_ttl(planned):
            require_token_lifetime(self.nomad, planned.expiration_ttl, "expiration_ttl")
        # Not during apply, where a token that has expired since the plan must stay as planned.
        if prior and change.after_refresh and _has_expired(prior):
            change.set(expiration_time=UNKNOWN)
            change.replaced_by.append("expiration_time")
        if prior and not change.replaced_by and _has_ttl(prior) and not prior.expiration_time:
            self.warn(
                "This token never expires",
                "An earlier update made Nomad drop its expiration time, which cannot be put back. "
                "Apply with -replace to get a token that honours expiration_ttl.",
                ("expiration_ttl",),
            )

    def delete(self, state: AclToken) -> None:
        if self.private.notes.replaces and state.secret_id == self.nomad.token:
            raise ProviderError(
                "The provider's own token was not deleted",
                f"{self.label(state)} is untouched, since the provider needs it to make the new "
                "one. Add `lifecycle { create_before_destroy = true }`, or use another token.",
            )
        super().delete(state)

    def vouch(self, state: AclToken, entry: Json) -> Json | None:
        """The list lacks the secret and the lifetime, which never change.

        It also leaves roles unnamed and keeps deleted ones, which the list of roles corrects.
        """
        roles = (self.entries(AclRoles.listed_in) if entry.get("Roles") else None) or {}
        links = [roles.get(link["ID"]) for link in entry.get("Roles") or ()]
        if from_api(AclToken, entry).create_time != state.create_time or None in links:
            return None
        lifetime = parse_duration(state.expiration_ttl)
        return {**entry, "SecretID": state.secret_id, "ExpirationTTL": lifetime, "Roles": links}

    def edit_of(self, state: AclToken, now: AclToken) -> str:
        """Nomad drops a role that the same run deletes."""
        return super().edit_of(replace(state, role=now.role), now)
