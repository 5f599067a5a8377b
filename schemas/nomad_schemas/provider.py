from nomad_schemas.core import Duration, Model, attr, block, matches
from nomad_schemas.operations.limits import not_negative


class AuthJwt(Model):
    auth_method: str = attr("Name of the JWT auth method.")
    login_token: str = attr("The JWT to log in with.", sensitive=True)


class Header(Model):
    name: str = attr(
        "Name of the header.",
        check=matches(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+", "be an HTTP header name"),
    )
    value: str = attr("Value of the header.", sensitive=True)


class ProviderConfig(Model):
    """Manages the jobs, volumes, variables, namespaces and ACLs of a HashiCorp Nomad cluster. It
    stands in for HashiCorp's Nomad provider 2.6, whose configurations and state it takes unchanged.

    The provider block says how to reach Nomad. An argument beats its environment variable.

    ## Certificate authorities

    Without `ca_file`, `ca_pem` or their variables, the provider trusts the system's authorities. On
    Linux and macOS, `SSL_CERT_FILE` and `SSL_CERT_DIR` name others. It does not read the macOS
    Keychain, so export an authority that is only there:

    ```shell
    security find-certificate -c "My Nomad CA" -p > nomad-ca.pem
    export NOMAD_CACERT="$PWD/nomad-ca.pem"
    ```

    On Windows it trusts the root store, except the certificates marked as untrusted. Windows
    fetches a public authority only on first use, so you may have to open the address once in Edge.

    ## Retries

    | Fault | Tries |
    |---|---|
    | 502, 503, 504, a broken connection, no leader, a cluster that is starting | 10 in about 20 s |
    | The same with `Retry-After` | 10 in up to 60 s |
    | A refused connection, if the address has not answered in this run | 6 in about 3 s |
    | 429 | Until no request has succeeded for 3 minutes, or one has been refused for 15 |
    | No answer in time, a TLS failure, a refused token, any other status | 1 |

    After one request has failed all its tries, later ones get one try, and reads 2 s, until Nomad
    answers again. So a run waits for an outage once. After a 429, the block's requests wait as
    `Retry-After` says, and then go one at a time, up to 2 s apart.

    If the reply to a write is lost, the provider looks for its result before it sends it again,
    unless repeating it is harmless.

    Connecting may take 10 s, a read 30 s and a write 60 s. Parsing a jobspec gets 60 s, and 20 s
    more for each MB. A jobspec with its variables and files may have 16 MiB. One provider block
    opens at most 64 connections, and an agent allows 100 from one address.

    ## Gateways

    If a reverse proxy serves Nomad under a path, give that in `path_prefix`. The provider follows a
    redirect only from HTTP to HTTPS on the same host. It accepts a 200 only if the body is the kind
    of object that it asked for, but cannot tell who sent an empty list or an empty reply.

    When Nomad does not know the token, the provider asks whether the cluster is bootstrapped.
    Nomad has no read for that, so your audit log shows a `PUT /v1/acl/bootstrap` with a malformed
    token, which Nomad always refuses.

    ## Several regions

    The authoritative region carries out every write of an ACL object, a namespace, a node pool or a
    quota. The provider waits until its own region has the copy, and may read the object in other
    regions to recognise it. After 60 s it warns, and later writes do not wait. Check the servers'
    `replication_token` then, or the next plan creates the object again.
    """

    address: str | None = attr(
        "URL of an agent: `http://`, `https://` or `unix://`. Falls back to `NOMAD_ADDR`; "
        "one of the two is required. A path after the host is ignored: use `path_prefix`.",
        default=None,
    )
    path_prefix: str | None = attr(
        "The path under which a reverse proxy serves Nomad, such as `/nomad`. It goes before "
        "`/v1/` in every request. Falls back to `NOMAD_PATH_PREFIX`.",
        default=None,
    )
    wait_for_cluster: Duration | None = attr(
        "How long to wait for a cluster that is still starting, such as `5m`. A plan that only "
        "creates does not wait. See [Building a cluster](guides/cluster.md).",
        default=None,
        check=not_negative,
    )
    region: str | None = attr(
        "Region of every request. Falls back to `NOMAD_REGION`.", default=None
    )
    secret_id: str | None = attr(
        'ACL token. Falls back to `NOMAD_TOKEN`; `""` sends none.', default=None, sensitive=True
    )
    http_auth: str | None = attr(
        "Basic authentication, as `user:password`. Falls back to `NOMAD_HTTP_AUTH`.",
        default=None,
        sensitive=True,
    )
    ca_file: str | None = attr(
        "Path of the CA certificates to trust. Falls back to `NOMAD_CACERT`, then to the "
        "folder `NOMAD_CAPATH`, then to the host's certificates.",
        default=None,
        conflicts=("ca_pem",),
    )
    ca_pem: str | None = attr("The CA certificates to trust, as PEM.", default=None)
    cert_file: str | None = attr(
        "Path of the client certificate. Falls back to `NOMAD_CLIENT_CERT`.",
        default=None,
        conflicts=("cert_pem",),
    )
    cert_pem: str | None = attr("The client certificate, as PEM.", default=None)
    key_file: str | None = attr(
        "Path of the client key. Falls back to `NOMAD_CLIENT_KEY`.",
        default=None,
        conflicts=("key_pem",),
    )
    key_pem: str | None = attr("The client key, as PEM.", default=None, sensitive=True)
    tls_server_name: str | None = attr(
        "Name to expect in the agent's certificate, such as `server.global.nomad`. "
        "Falls back to `NOMAD_TLS_SERVER_NAME`.",
        default=None,
    )
    skip_verify: bool | None = attr(
        "Accept any certificate from the agent. Falls back to `NOMAD_SKIP_VERIFY`.", default=None
    )
    ignore_env_vars: dict[str, bool] | None = attr(
        "Set `NOMAD_REGION` or `NOMAD_NAMESPACE` to true to ignore that variable. If the map "
        "is empty, both are ignored in HCP Terraform, whose own workers set them.",
        default=None,
    )
    explain_job_changes: bool | None = attr(
        "Set to false to leave out the warning that says what a `nomad_job` change will do.",
        default=None,
    )
    show_task_logs: bool | None = attr(
        "Set to true to end the error of a failed task with the last lines of its stderr. The "
        "token needs `read-logs`. Logs can hold secrets, which then reach Terraform's output.",
        default=None,
    )
    render_jobs: bool | None = attr(
        "Fill in `rendered` on each `nomad_job`, so that a plan shows a job's change value by "
        "value. Values from a sensitive jobspec or variable, or from a file, then show too.",
        default=None,
    )
    auth_jwt: AuthJwt | None = block(
        "Logs in with a JWT and uses the resulting token instead of `secret_id`.", default=None
    )
    headers: list[Header] = block("A header to send with every request. Names may repeat.")
