"""Whatever goes wrong becomes a diagnostic, and none shows a secret."""

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_schemas.core import blank, to_api
from nomad_schemas.variable import Variable
from nomad_schemas.volumes.csi import CsiVolume
from nomad_schemas.volumes.csi_blocks import MountOptions

SECRET = "correct-horse-battery"


@pytest.mark.parametrize(
    "holder",
    [
        SECRET,
        blank(Variable, items={"password": SECRET, "unset": None}),
        blank(CsiVolume, secrets_wo={"password": SECRET}),
        blank(CsiVolume, mount_options=blank(MountOptions, mount_flags=[SECRET])),
    ],
)
def test_a_secret_that_an_error_quotes_is_masked(holder):
    with Report() as report:
        report.conceal(holder)
        raise ProviderError("Refused", f"The plugin says: bad login {SECRET}.", ("secrets",))
    (found,) = report.diagnostics()
    assert found == (True, "Refused", "The plugin says: bad login (sensitive).", ("secrets",))


def test_a_stray_exception_is_placed_but_not_quoted():
    with Report() as report:
        to_api(blank(CsiVolume, capacity_min=SECRET))
    (found,) = report.diagnostics()
    assert found.detail.startswith("ValueError in units.py, line ")
    assert SECRET not in found.detail


def test_an_exit_is_not_absorbed():
    with pytest.raises(SystemExit), Report():
        raise SystemExit
