"""The rules and defaults of `oidc_client_assertion`, which depend on other arguments."""

from typing import Any

from nomad_provider.diagnostics.report import Report
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.rules import invalid, is_set
from nomad_schemas.acl.auth_method import AclAuthMethod, AuthConfig, ClientAssertion, PrivateKey
from nomad_schemas.core import UNKNOWN, known, replace

_BLOCK = "config.oidc_client_assertion"
_ALGORITHMS = {"nomad": "RS256", "private_key": "RS256", "client_secret": "HS256"}


def validate(config: AuthConfig, report: Report) -> None:
    if not isinstance(assertion := config.oidc_client_assertion, ClientAssertion):
        return
    source, algorithm, key = assertion.key_source, assertion.key_algorithm, assertion.private_key
    if not source:
        raise invalid(f"{_BLOCK}.key_source", "must be set")
    if not config.oidc_client_id:
        raise invalid(_BLOCK, "needs oidc_client_id")
    if not known(source):
        return
    if source == "nomad":
        if is_set(algorithm) and algorithm != "RS256":
            _warn_unused(report, "key_algorithm", source)
    elif is_set(algorithm) and str(algorithm)[:2] != (family := _ALGORITHMS[source][:2]):
        raise invalid(f"{_BLOCK}.key_algorithm", f'must start with {family} for "{source}"')
    if source == "client_secret":
        _validate_secret(config.oidc_client_secret_wo or config.oidc_client_secret, algorithm)
    if source == "private_key":
        _validate_key(key)
    elif is_set(key):
        _warn_unused(report, "private_key", source)


def _warn_unused(report: Report, name: str, source: str) -> None:
    detail = f'Nomad stores it, but does not use it when key_source is "{source}".'
    report.warn(f"{_BLOCK}.{name} has no effect", detail, ("config",))


def _validate_secret(secret: str | None, algorithm: str | None) -> None:
    if not secret:
        raise invalid(_BLOCK, 'needs a client secret for the key_source "client_secret"')
    least = int(str(algorithm)[2:] if is_set(algorithm) else 256) // 8
    if known(secret) and len(secret.encode()) < least:
        raise invalid(_BLOCK, f"needs a client secret of at least {least} bytes to sign with")


def _validate_key(key: PrivateKey | None) -> None:
    if key is None:
        raise invalid(_BLOCK, 'needs a private_key block for the key_source "private_key"')
    if key is UNKNOWN:
        return
    block, header = f"{_BLOCK}.private_key", key.key_id_header
    if not (key.pem_key or key.pem_key_wo or key.pem_key_file):
        raise invalid(block, "needs pem_key_wo, pem_key or pem_key_file")
    if not (key.pem_cert or key.pem_cert_file or key.key_id):
        raise invalid(block, "needs pem_cert, pem_cert_file or key_id")
    if is_set(header) and known(key.key_id) and (header == "kid") != bool(key.key_id):
        raise invalid(f"{block}.key_id_header", 'must be "kid" with key_id, and only then')


def _assertion_in(method: AclAuthMethod | None) -> Any:
    """Return a method's assertion, or None if it has none or that is not known."""
    assertion = getattr(getattr(method, "config", None), "oidc_client_assertion", None)
    return assertion if isinstance(assertion, ClientAssertion) else None


def plan_defaults(change: Change[AclAuthMethod]) -> None:
    """Plan what Nomad fills in. A stored value stays until what it was derived from changes."""
    wanted, prior, planned = map(_assertion_in, (change.config, change.prior, change.planned))
    if wanted is None:
        return
    config = change.planned.config
    url, source = config.oidc_discovery_url, planned.key_source
    if not wanted.audience:
        if prior and change.prior and change.prior.config.oidc_discovery_url == url:
            planned = replace(planned, audience=prior.audience)
        elif wanted.audience is None:
            planned = replace(planned, audience=[url or ""] if known(url) else UNKNOWN)
    if wanted.key_algorithm is None and not (prior and prior.key_source == source):
        planned = replace(planned, key_algorithm=_ALGORITHMS[source] if known(source) else UNKNOWN)
    key = wanted.private_key
    if is_set(key) and key.key_id and key.key_id_header is None:
        header = "kid" if known(key.key_id) else UNKNOWN
        planned = replace(planned, private_key=replace(planned.private_key, key_id_header=header))
    change.set(config=replace(config, oidc_client_assertion=planned))
