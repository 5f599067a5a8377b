from typing import Literal

from nomad_schemas.core import Duration, Model, SetOf, Toggle, attr, block, length, output


class PoolScheduler(Model):
    scheduler_algorithm: Literal["binpack", "spread"] | None = attr(
        "Placement strategy. Unset follows the cluster.", default=None
    )
    memory_oversubscription: Toggle | None = attr(
        "Whether tasks may exceed their reserved memory. Unset follows the cluster.",
        default=None,
        api="MemoryOversubscriptionEnabled",
    )


class NodePool(Model):
    """A named group of client nodes that jobs can target."""

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Unique name of the pool.", replace=True, check=length(1, 128))
    description: str | None = attr("What the pool is for.", default=None, check=length(0, 256))
    meta: dict[str, str] | None = attr("Free-form labels.", default=None)
    node_identity_ttl: Duration | None = attr(
        "Lifetime of the identities of its nodes. Needs Nomad 1.11.",
        default=None,
        computed=True,
        api="NodeIdentityTTL",
    )
    scheduler_config: PoolScheduler | None = block(
        "Overrides the cluster's scheduler settings. Needs Nomad Enterprise.",
        default=None,
        api="SchedulerConfiguration",
    )


class NodePoolLookup(NodePool, lookup=("name",)):
    """Reads one node pool."""

    scheduler_config: SetOf[PoolScheduler] = output(  # type: ignore[assignment]
        "The pool's overrides of the cluster's scheduler settings.", api="SchedulerConfiguration"
    )
