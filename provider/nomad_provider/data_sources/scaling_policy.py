import json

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
        return from_api(ScalingPolicy, document, policy=as_go_writes(document["Policy"]))


def as_go_writes(value: object) -> str:
    """Encode JSON as the Go provider does, so that switching changes no stored text."""
    return go_json.dumps(json.loads(json.dumps(value), parse_float=_whole_if_possible))


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number
