from nomad_provider.data_sources.listing import opaque_id
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api, replace
from nomad_schemas.scaling import ListedPolicy, ScalingPolicies


class ScalingPolicyLister(DataSource[ScalingPolicies], name="nomad_scaling_policies"):
    def read(self, config: ScalingPolicies) -> ScalingPolicies:
        documents = self.nomad.get_all(
            "/v1/scaling/policies",
            job=config.job_id,
            type=config.type,
            namespace=self.nomad.settings.namespace,
        )
        policies = [from_api(ListedPolicy, document) for document in documents]
        return replace(
            config,
            id=opaque_id(config.job_id, config.type),
            policies=sorted(policies, key=lambda policy: policy.id),
        )
