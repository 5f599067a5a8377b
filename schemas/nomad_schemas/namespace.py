from nomad_schemas.cluster import DeleteTimeout, NameOrDefault, short_description
from nomad_schemas.core import UNMAPPED, Model, SetOf, attr, block, output
from nomad_schemas.core.meanings import namespace_name


class Capabilities(Model):
    enabled_task_drivers: list[str] | None = attr(
        "The only task drivers that jobs may use.", default=None
    )
    disabled_task_drivers: list[str] | None = attr(
        "Task drivers that jobs may not use.", default=None
    )
    enabled_network_modes: list[str] | None = attr(
        "The only network modes that jobs may use. Needs Nomad 1.8.4.", default=None
    )
    disabled_network_modes: list[str] | None = attr(
        "Network modes that jobs may not use. Needs Nomad 1.8.4.", default=None
    )


class Access(Model):
    default: NameOrDefault | None = attr("The one for jobs that name none.", default=None)
    allowed: SetOf[str] | None = attr(
        "The only others that jobs may name. `*` is a wildcard. Empty sets no limit.",
        default=None,
        conflicts=("denied",),
    )
    denied: SetOf[str] | None = attr(
        "Those that jobs may not name. `*` is a wildcard.", default=None
    )


class PoolAccess(Access):
    default: NameOrDefault | None = attr(
        "The pool for jobs that name none.", default=None, computed=True
    )


class Namespace(Model, identity=("name",)):
    """A partition of the cluster that holds jobs, variables and volumes.

    A create takes over one of the same name only if no setting is lost. Otherwise import it.
    A destroy waits for its jobs, variables and volumes to go, and then names those that are left.
    If the `name` is unknown in the plan, the plan shows an update. Should the name turn out to
    differ while the old one is in use, that apply fails, and the next one moves its users first.

    Destroying `default` only resets its description and quota, since Nomad always has it.

    The three `_config` blocks leave Nomad's setting alone until they are declared. Removing one
    that this provider has applied resets the setting. They and `quota` need Nomad Enterprise,
    and have not been tested against a real Enterprise cluster.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr(
        "Unique name of the namespace.",
        replace=True,
        check=namespace_name,
    )
    description: str | None = attr(
        "What the namespace is for.", default=None, check=short_description
    )
    quota: str | None = attr("The quota that limits it. Needs Nomad Enterprise.", default=None)
    meta: dict[str, str] | None = attr("Free-form labels.", default=None)
    create_index: int = output("The Raft index at which it was created.", stable=True)
    capabilities: Capabilities | None = block("Limits what its jobs may use.", default=None)
    node_pool_config: PoolAccess | None = block(
        "The node pools that its jobs may use. Needs Nomad Enterprise.",
        default=None,
        api="NodePoolConfiguration",
    )
    vault_config: Access | None = block(
        "The Vault clusters that its jobs may use. Needs Nomad Enterprise 1.7.",
        default=None,
        api="VaultConfiguration",
    )
    consul_config: Access | None = block(
        "The Consul clusters that its jobs may use. Needs Nomad Enterprise 1.7.",
        default=None,
        api="ConsulConfiguration",
    )
    timeouts: DeleteTimeout | None = block("Time limits.", default=None, local=True, single=True)


class NamespaceLookup(Namespace, lookup=("name",)):
    """Reads one namespace.

    Only Nomad Enterprise fills `quota` and the three `_config` attributes. They have not been
    tested against a real Enterprise cluster.
    """

    id: str = output("The provider's address, then `/namespace/NAME`.", api=UNMAPPED)
    capabilities: SetOf[Capabilities] = output("Limits on what its jobs may use.")  # type: ignore[assignment]


class Namespaces(Model):
    """Lists the namespaces that the token can see."""

    id: str = output("The provider's address, then `/namespaces`.")
    namespaces: list[str] = output("Their names, newest first.")
