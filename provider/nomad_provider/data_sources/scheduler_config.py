from nomad_provider.data_sources.listing import opaque_id
from nomad_provider.framework.base import DataSource
from nomad_provider.resources.scheduler_config import fetch
from nomad_schemas.core import from_api
from nomad_schemas.scheduler_config import SchedulerConfigLookup


class SchedulerConfigReader(DataSource[SchedulerConfigLookup], name="nomad_scheduler_config"):
    def read(self, config: SchedulerConfigLookup) -> SchedulerConfigLookup:
        return from_api(SchedulerConfigLookup, fetch(self.nomad), id=opaque_id())
