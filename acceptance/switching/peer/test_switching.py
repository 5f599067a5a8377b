"""One estate changes hands again and again. Each provider edits what the other has left."""

import pytest

from acceptance.support import UPDATE
from acceptance.switching.peer.comparing import differences
from acceptance.switching.peer.estates import new_estate
from acceptance.switching.peer.going_back import clean_state
from acceptance.volume_safety.support import plant


def take_over(estate, provider):
    """Change the provider. It has to plan nothing, and an apply has to write nothing."""
    if provider == "go":
        clean_state(estate.terraform)
    estate.run_with(provider)
    estate.writes()
    changes = {
        address: (change["actions"], *differences(change["before"], change["after"], ""))
        for address, change in estate.terraform.planned().items()
        if change["actions"] != ["no-op"]
    }
    assert not changes, "\n".join([f"{provider} plans:", *map(str, changes.items())])
    estate.apply()
    assert estate.writes() == []


@pytest.mark.parametrize(("first", "second"), [("go", "ours"), ("ours", "go")])
def test_taking_turns(tmp_path, providers, first, second):
    with new_estate(tmp_path / "estate", providers) as estate:
        estate.run_with(first)
        estate.apply()
        ids = {address: attributes["id"] for address, attributes in estate.stored().items()}
        files = [plant(folder) for folder in (estate.csi_root / "volumes").iterdir()]
        assert len(files) == 12
        for revision, provider in enumerate((second, first, second), 2):
            take_over(estate, provider)
            estate.set_revision(revision)
            assert set(estate.apply().actions.values()) == {UPDATE}
        assert {address: attributes["id"] for address, attributes in estate.stored().items()} == ids
        assert all(file.exists() for file in files)
