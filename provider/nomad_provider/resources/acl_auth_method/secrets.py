"""An auth method's two secrets, which Nomad takes but does not give back."""

from typing import Any

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import Path
from nomad_schemas.acl.auth_method import AclAuthMethod, AuthConfig
from nomad_schemas.core import Field, from_api
from nomad_schemas.core.walk import arguments, rebuild, spell

CLIENT_SECRET = "config.oidc_client_secret"


def values_by_path(method: AclAuthMethod) -> dict[Path, Any]:
    return {path: getattr(holder, field.name) for field, holder, path in arguments(method)}


def _sibling(path: Path, suffix: str) -> Path:
    return (*path[:-1], f"{path[-1]}{suffix}")


def reveal(plan: AclAuthMethod) -> AclAuthMethod:
    """Put each write-only value in the place of its plain twin, which is the one Nomad knows."""
    planned = values_by_path(plan)
    return rebuild(plan, lambda _, value, path: planned.get(_sibling(path, "_wo")) or value)


def leaves_out_client_secret(method: AclAuthMethod) -> bool:
    """Validation demands the other secret, the private key, wherever it is used."""
    return (
        isinstance(config := method.config, AuthConfig)
        and config.oidc_client_secret is None
        and config.oidc_client_secret_wo is None
    )


def unmanaged(document: Json, prior: AclAuthMethod) -> list[str]:
    """Name the secrets that Nomad has and Terraform never sent."""
    remembered = values_by_path(prior)
    return [
        spell(path)
        for field, holder, path in arguments(from_api(AclAuthMethod, document))
        if field.sensitive
        and getattr(holder, field.name)
        and not remembered.get(path)
        and remembered.get(_sibling(path, "_wo_version")) is None
    ]


def restore(stored: AclAuthMethod, prior: AclAuthMethod) -> AclAuthMethod:
    """Keep the prior secrets and their versions, unless Nomad has lost the secret."""
    remote, remembered = values_by_path(stored), values_by_path(prior)

    def restored(field: Field, value: Any, path: Path) -> Any:
        if not (field.sensitive or field.version_of):
            return value
        plain = (field.version_of or field.name).removesuffix("_wo")
        return remembered.get(path) if remote[*path[:-1], plain] else None

    return rebuild(stored, restored)
