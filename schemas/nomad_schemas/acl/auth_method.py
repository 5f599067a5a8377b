from typing import Annotated, Literal

from nomad_schemas.acl.values import not_empty, valid_name
from nomad_schemas.core import Duration, Model, TrimmedText, attr, block, matches, output
from nomad_schemas.core.meanings import EmptyMeans
from nomad_schemas.core.units import parse_duration

_TOKEN_NAME_FORMAT = "${auth_method_type}-${auth_method_name}"
_absolute_path = matches("(/.*)?", "be an absolute path on the Nomad servers")


def _positive(duration: str) -> None:
    if parse_duration(duration) <= 0:
        raise ValueError("must be longer than zero")


def _no_key_id(headers: dict[str, str]) -> None:
    if "kid" in headers:
        raise ValueError('must not hold "kid", which private_key.key_id sets')


class PrivateKey(Model):
    pem_key: TrimmedText | None = attr(
        "The RSA key, in PEM form.",
        default=None,
        conflicts=("pem_key_wo", "pem_key_file"),
        deprecated="pem_key_wo keeps the key out of the state.",
        sensitive=True,
    )
    pem_key_wo: TrimmedText | None = attr(
        "Like `pem_key`, but never stored.",
        default=None,
        check=not_empty,
        conflicts=("pem_key_file",),
        write_only=True,
    )
    pem_key_wo_version: int | None = attr(
        "Change it to send `pem_key_wo` again. Unset, the provider notices changes itself.",
        default=None,
        version_of="pem_key_wo",
    )
    pem_key_file: str | None = attr(
        "Path of the key on the Nomad servers.", default=None, check=_absolute_path
    )
    pem_cert: TrimmedText | None = attr(
        "The certificate, in PEM form, whose thumbprint names the key.",
        default=None,
        conflicts=("pem_cert_file", "key_id"),
    )
    pem_cert_file: str | None = attr(
        "Path of the certificate on the Nomad servers.",
        default=None,
        check=_absolute_path,
        conflicts=("key_id",),
    )
    key_id: str | None = attr("Names the key, instead of a certificate.", default=None)
    key_id_header: Literal["x5t#S256", "x5t", "kid"] = attr(
        "The header that names the key. With `key_id` it is always `kid`.", default="x5t#S256"
    )


class ClientAssertion(Model):
    key_source: Literal["nomad", "client_secret", "private_key"] | None = attr(
        "What signs the assertion. It must be set.", default=None
    )
    key_algorithm: Literal["RS256", "RS384", "RS512", "HS256", "HS384", "HS512"] | None = attr(
        "Signing algorithm. At first `HS256` for a client secret, and otherwise `RS256`.",
        default=None,
        computed=True,
    )
    audience: list[str] | None = attr(
        "Who the assertion is for. At first the discovery URL.", default=None, computed=True
    )
    extra_headers: dict[str, str] | None = attr(
        "More headers for the assertion.", default=None, check=_no_key_id
    )
    private_key: PrivateKey | None = block("The key for the source `private_key`.", default=None)


class AuthConfig(Model):
    jwt_validation_pub_keys: list[TrimmedText] | None = attr(
        "Public keys, in PEM form, that verify a JWT.",
        default=None,
        api="JWTValidationPubKeys",
        conflicts=("jwks_url", "oidc_discovery_url"),
    )
    jwks_url: str | None = attr(
        "Where the keys that verify a JWT are published.",
        default=None,
        api="JWKSURL",
        conflicts=("oidc_discovery_url",),
    )
    jwks_ca_cert: TrimmedText | None = attr(
        "CA certificate, in PEM form, for `jwks_url`.", default=None, api="JWKSCACert"
    )
    oidc_discovery_url: str | None = attr(
        "The identity provider's issuer URL.", default=None, api="OIDCDiscoveryURL"
    )
    discovery_ca_pem: list[TrimmedText] | None = attr(
        "CA certificates, in PEM form, for `oidc_discovery_url`.", default=None
    )
    oidc_client_id: str | None = attr(
        "Nomad's client ID at the identity provider.", default=None, api="OIDCClientID"
    )
    oidc_client_secret: str | None = attr(
        "Nomad's client secret. Nomad hides it, so a change made elsewhere goes unseen.",
        default=None,
        api="OIDCClientSecret",
        conflicts=("oidc_client_secret_wo",),
        deprecated="oidc_client_secret_wo keeps the secret out of the state.",
        sensitive=True,
    )
    oidc_client_secret_wo: str | None = attr(
        "Like `oidc_client_secret`, but never stored.",
        default=None,
        check=not_empty,
        write_only=True,
    )
    oidc_client_secret_wo_version: int | None = attr(
        "Change it to send `oidc_client_secret_wo` again. "
        "Unset, the provider notices changes itself.",
        default=None,
        version_of="oidc_client_secret_wo",
    )
    oidc_client_assertion: ClientAssertion | None = block(
        "Has Nomad identify itself with a signed JWT. Needs Nomad 1.10.",
        default=None,
        api="OIDCClientAssertion",
    )
    oidc_enable_pkce: bool = attr(
        "Whether logins use PKCE. Needs Nomad 1.10.", default=False, api="OIDCEnablePKCE"
    )
    oidc_disable_userinfo: bool = attr(
        "Whether to skip the identity provider's UserInfo endpoint. Needs Nomad 1.7.3.",
        default=False,
        api="OIDCDisableUserInfo",
    )
    oidc_scopes: list[str] | None = attr("Scopes to ask for.", default=None, api="OIDCScopes")
    allowed_redirect_uris: list[str] | None = attr(
        "Where a login may return to.", default=None, api="AllowedRedirectURIs"
    )
    bound_audiences: list[str] | None = attr("Accepted values of the `aud` claim.", default=None)
    bound_issuer: list[str] | None = attr("Accepted values of the `iss` claim.", default=None)
    signing_algs: list[str] | None = attr("Accepted signing algorithms.", default=None)
    expiration_leeway: Duration = attr("Tolerance for the `exp` claim.", default="0s")
    not_before_leeway: Duration = attr("Tolerance for the `nbf` claim.", default="0s")
    clock_skew_leeway: Duration = attr("Tolerance for every time in the claims.", default="0s")
    claim_mappings: dict[str, str] | None = attr(
        "Claims that binding rules see as `value.NAME`: claim to name.", default=None
    )
    list_claim_mappings: dict[str, str] | None = attr(
        "Claims that binding rules see as `list.NAME`: claim to name.", default=None
    )
    verbose_logging: bool = attr(
        "Whether the servers log each login's claims. Needs Nomad 1.9.6.", default=False
    )


class AclAuthMethod(Model, identity=("name",)):
    """A way to log in to Nomad with OIDC or a JWT.

    Its `config` needs exactly one of `jwt_validation_pub_keys`, `jwks_url` and
    `oidc_discovery_url`. An `OIDC` method needs the last, and `oidc_client_id`.

    A create takes over a method of the same name only if no setting is lost. Otherwise import it.
    A new `name` shows as an update, which writes the new method before it deletes the old.

    Nomad does not return the client secret or the private key, so they cannot be compared, and a
    write replaces them. If Nomad has a client secret that Terraform did not give it, an update
    fails until you set that secret, or set `oidc_client_secret = ""` to erase it.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Unique name of the method.", replace=True, check=valid_name)
    type: Literal["OIDC", "JWT"] = attr("`OIDC` for people with a browser, `JWT` for programs.")
    token_locality: Literal["local", "global"] = attr(
        "Whether a login's token works in one region or in all."
    )
    max_token_ttl: Duration = attr(
        "How long a login's token lives, within the servers' limits.",
        api="MaxTokenTTL",
        check=_positive,
    )
    token_name_format: Annotated[str, EmptyMeans(_TOKEN_NAME_FORMAT)] = attr(
        "Template for the name of a login's token. Changing it needs Nomad 1.7.",
        default=_TOKEN_NAME_FORMAT,
    )
    default: bool = attr(
        "Whether `nomad login` uses this method unasked. Only one can be.", default=False
    )
    config: AuthConfig = block("How a login is verified.", min_items=1)
