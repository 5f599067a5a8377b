from typing import Annotated, Any

from nomad_schemas.core import Model, SetOf, at_least, attr, block, length, output
from nomad_schemas.core.model import type_of
from nomad_schemas.core.types import List

_SCALE = "0 is unlimited, and a negative number allows none."


class DeviceLimit(Model):
    name: str = attr("The device, such as `nvidia/gpu`.")
    count: int = attr("How many may be used.", default=0, check=at_least(0))


class StorageLimit(Model):
    variables_mb: int = attr(f"Size of all variables. {_SCALE}", default=0, api="VariablesMB")
    host_volumes_mb: int = attr(
        f"Size of all dynamic host volumes. {_SCALE}", default=0, api="HostVolumesMB"
    )


class Allowance(Model):
    cpu: int = attr(f"CPU in MHz. {_SCALE}", default=0, api="CPU")
    cores: int = attr(f"Reserved cores. {_SCALE} Needs Nomad 1.8.2.", default=0)
    memory_mb: int = attr(f"Reserved memory. {_SCALE}", default=0, api="MemoryMB")
    memory_max_mb: int = attr(
        f"Memory with oversubscription. {_SCALE}", default=0, api="MemoryMaxMB"
    )
    devices: list[DeviceLimit] = block("Limits on devices. Needs Nomad 1.9.")
    storage: StorageLimit | None = block("Limits on storage. Needs Nomad 1.10.", default=None)


class PoolLimit(Allowance):
    node_pool: str = attr("The node pool to which these limits apply.")


class RegionLimit(Allowance):
    node_pools: list[PoolLimit] = block("Limits within single node pools. Needs Nomad 1.11.2.")


class _SetOfOne(List):
    """A set in Terraform, and its only element in the API."""

    def to_api(self, value: Any) -> Any:
        return self.element.to_api(value[0])


class Limit(Model):
    region: str = attr("The region to which the limit applies.")
    region_limit: Annotated[list[RegionLimit], _SetOfOne(type_of(RegionLimit), ordered=False)] = (
        block("What the namespaces may use there together.", min_items=1, max_items=1)
    )


class QuotaSpecification(Model, identity=("name",)):
    """Limits on what a group of namespaces may use. Needs Nomad Enterprise.

    This resource follows Nomad's API types, and has not been tested against a real Enterprise
    cluster. Destroying it first detaches it from the namespaces that still have it, which
    takes a management token. All else needs `quota { policy = "write" }`, or `"read"` to plan.

    A create takes over a quota of the same name only if no setting is lost. Otherwise import it.
    A new `name` shows as an update, which writes the new quota before it deletes the old.
    """

    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Unique name of the quota.", replace=True, check=length(1, 128))
    description: str | None = attr("What the quota is for.", default=None)
    limits: SetOf[Limit] = block("One limit for each region.", min_items=1)
