from collections.abc import Mapping
from typing import Annotated, Any, Literal

from nomad_schemas.core import UNMAPPED, Model, attr, output
from nomad_schemas.core.types import Bool, Map

_PREEMPTION_KEYS = {
    "batch_scheduler_enabled": "BatchSchedulerEnabled",
    "service_scheduler_enabled": "ServiceSchedulerEnabled",
    "sysbatch_scheduler_enabled": "SysBatchSchedulerEnabled",
    "system_scheduler_enabled": "SystemSchedulerEnabled",
}


class _Preemption(Map):
    def check(self, value: Any) -> None:
        if strangers := value.keys() - _PREEMPTION_KEYS.keys():
            raise ValueError(f"takes {', '.join(_PREEMPTION_KEYS)}, and not {min(strangers)}")

    def to_api(self, value: Any) -> Any:
        return {
            api: value[key] for key, api in _PREEMPTION_KEYS.items() if value.get(key) is not None
        }

    def from_api(self, value: Any) -> Any:
        return {key: value[api] for key, api in _PREEMPTION_KEYS.items()}


Preemption = Annotated[Mapping[str, bool], _Preemption(Bool())]


class SchedulerConfig(Model, identity=("id",)):
    """The scheduler settings of a region.

    Settings that have no argument here, such as a paused evaluation broker, stay as they are.
    Destroying the resource changes nothing in Nomad.
    """

    id: str = output("`nomad-scheduler-configuration-REGION`.", api=UNMAPPED)
    scheduler_algorithm: Literal["binpack", "spread"] = attr(
        "Whether allocations fill few nodes or spread over many.", default="binpack"
    )
    memory_oversubscription_enabled: bool = attr(
        "Whether tasks may exceed their reserved memory.", default=False
    )
    preemption_config: Preemption | None = attr(
        "Which schedulers may evict allocations of lower priority: `batch_scheduler_enabled`, "
        "`service_scheduler_enabled`, `sysbatch_scheduler_enabled` and "
        "`system_scheduler_enabled`. Removing a key that Terraform has applied turns it off. "
        "Any other key that is left out keeps Nomad's value.",
        default=None,
        computed=True,
    )


class SchedulerConfigLookup(SchedulerConfig, lookup=()):
    """Reads the scheduler settings of the region."""

    id: str = output("An opaque ID.", api=UNMAPPED)
    preemption_config: Preemption = output("Which schedulers may evict other allocations.")
