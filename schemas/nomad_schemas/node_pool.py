from typing import Annotated, Any, Literal

from nomad_schemas.cluster import DeleteTimeout, short_description
from nomad_schemas.core import Model, SetOf, Toggle, attr, block, matches, output
from nomad_schemas.core.meanings import Quantity
from nomad_schemas.core.units import format_duration, parse_duration


class _Lifetime(Quantity):
    """A duration for which Nomad takes a day if it is zero. Before 1.11 there is none."""

    def equivalent(self, a: Any, b: Any) -> bool:
        day = parse_duration("24h")
        return bool((self.to_api(a) or day) == (self.to_api(b) or day))

    def check(self, value: Any) -> None:
        if self.to_api(value) < 0:
            raise ValueError("cannot be negative")

    def from_api(self, value: Any) -> Any:
        return super().from_api(value) if value else ""


Lifetime = Annotated[str, _Lifetime(parse_duration, format_duration)]


class PoolScheduler(Model):
    scheduler_algorithm: Literal["binpack", "spread"] | None = attr(
        "Placement strategy. Unset follows the cluster.", default=None
    )
    memory_oversubscription: Toggle | None = attr(
        "Whether tasks may exceed their reserved memory. Unset follows the cluster.",
        default=None,
        api="MemoryOversubscriptionEnabled",
    )


class NodePool(Model, identity=("name",)):
    """A named group of client nodes that jobs can target.

    A create takes over a pool of the same name, such as one that a node has made, only if no
    setting is lost. Otherwise import it. A destroy waits for its jobs and nodes to go, and then
    names those that are left.
    If the `name` is unknown in the plan, the plan shows an update. Should the name turn out to
    differ while the old one is in use, that apply fails, and the next one moves its users first.

    The built-in pools `all` and `default` can be read and imported, but not changed. Destroying
    one only removes it from the state.

    `scheduler_config` needs Nomad Enterprise, and has not been tested against a real Enterprise
    cluster.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr(
        "Unique name of the pool.",
        replace=True,
        check=matches(
            "[a-zA-Z0-9_-]{1,128}", "be 1 to 128 letters, digits, dashes and underscores"
        ),
    )
    description: str | None = attr("What the pool is for.", default=None, check=short_description)
    meta: dict[str, str] | None = attr("Free-form labels.", default=None)
    node_identity_ttl: Lifetime | None = attr(
        "Lifetime of the identities of its nodes. A new pool has `24h`. Needs Nomad 1.11.",
        default=None,
        computed=True,
        api="NodeIdentityTTL",
    )
    scheduler_config: PoolScheduler | None = block(
        "Overrides the cluster's scheduler settings. Needs Nomad Enterprise.",
        default=None,
        api="SchedulerConfiguration",
    )
    timeouts: DeleteTimeout | None = block("Time limits.", default=None, local=True, single=True)


class NodePoolLookup(NodePool, lookup=("name",)):
    """Reads one node pool.

    Only Nomad Enterprise fills `scheduler_config`. It has not been tested against a real
    Enterprise cluster.
    """

    scheduler_config: SetOf[PoolScheduler] = output(  # type: ignore[assignment]
        "The pool's overrides of the cluster's scheduler settings.", api="SchedulerConfiguration"
    )


class ListedPool(Model):
    name: str = output("Unique name of the pool.")
    description: str = output("What the pool is for.")
    meta: dict[str, str] = output("Free-form labels.")
    node_identity_ttl: Lifetime = output("Lifetime of node identities.", api="NodeIdentityTTL")
    scheduler_config: SetOf[PoolScheduler] = output(
        "Its overrides of the cluster's scheduler settings.", api="SchedulerConfiguration"
    )


class NodePools(Model):
    """Lists node pools.

    Only Nomad Enterprise fills `scheduler_config`. It has not been tested against a real
    Enterprise cluster.
    """

    id: str = output("A checksum of the arguments.")
    prefix: str | None = attr("Only pools whose name starts with this.", default=None)
    filter: str | None = attr("A Nomad filter expression.", default=None)
    node_pools: list[ListedPool] = output("The pools, sorted by name.")
