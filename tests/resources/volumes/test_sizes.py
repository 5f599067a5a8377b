import pytest

from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.plan import plan_block
from nomad_provider.resources.volumes.sizes import keep_bytes
from nomad_schemas.core import UNKNOWN, replace
from nomad_schemas.volumes.csi import CsiVolume
from tests.resources.volumes.situations import configured, stored


@pytest.mark.parametrize(
    ("least", "kept"),
    [
        ("1000 B", {"capacity_min_bytes", "capacity_max_bytes"}),
        ("2kB", {"capacity_max_bytes"}),
        (UNKNOWN, {"capacity_max_bytes"}),
    ],
)
def test_a_bound_that_stays_is_known_in_bytes(least, kept):
    prior = stored(CsiVolume, capacity_min="1kB", capacity_max="3kB")
    prior = replace(prior, capacity_min_bytes=1000, capacity_max_bytes=3000)
    config = configured(CsiVolume, capacity_min=least, capacity_max="3kB")
    change = Change(prior, config, plan_block(config, prior), after_refresh=True)
    keep_bytes(change)
    assert change.predicted == kept
