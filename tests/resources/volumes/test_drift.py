import pytest

from nomad_provider.resources.volumes.drift import VolumeMemory, remember_context
from nomad_schemas.volumes.csi import CsiVolume, ExternalVolume
from tests.resources.volumes.situations import stored

WHOLE = {"server": "nas", "share": "exports"}


@pytest.mark.parametrize(
    ("external_id", "context", "lacks"),
    [
        ("disk", WHOLE, False),
        ("disk", {}, True),
        ("disk", {"server": "nas"}, True),
        ("disk", {"server": "other"}, False),
        ("another disk", {}, False),
    ],
)
def test_a_context_is_restored_only_to_its_own_storage(external_id, context, lacks):
    from_state, from_memory = VolumeMemory(), VolumeMemory()
    state = stored(CsiVolume, external_id="disk", context=WHOLE)
    remember_context(from_state, state, external_id, context)
    remember_context(from_memory, stored(ExternalVolume), "disk", WHOLE)
    remember_context(from_memory, stored(ExternalVolume), external_id, context)
    for memory in (from_state, from_memory):
        assert (memory.lacks_context, memory.context) == (
            lacks,
            WHOLE if lacks else context or None,
        )
