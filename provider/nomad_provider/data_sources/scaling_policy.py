from nomad_provider.framework.base import DataSource
from nomad_provider.support import go_json
from nomad_schemas.core import blank, from_api
from nomad_schemas.scaling import ScalingPolicy


class ScalingPolicyReader(DataSource[ScalingPolicy], name="nomad_scaling_policy"):
    def read(self, config: ScalingPolicy) -> ScalingPolicy:
        namespace = self.nomad.settings.namespace
        document = self.nomad.find("/v1/scaling/policy/{}", config.id, namespace=namespace)
        if document is None:  # not an error in the Go provider, so configurations rely on it
            return blank(ScalingPolicy)
        policy = go_json.dumps(go_json.with_whole_numbers(document["Policy"]))
        return from_api(ScalingPolicy, document, policy=policy)
