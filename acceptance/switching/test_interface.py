import subprocess
import sys

import pytest

from tools import ROOT


@pytest.mark.both_clis
def test_the_go_providers_whole_interface_is_served(terraform):
    schema = terraform.run("providers", "schema", "-json").succeeded().output
    check = [sys.executable, ROOT / "tests/compat/check_interface.py"]
    result = subprocess.run(check, input=schema, capture_output=True, text=True, check=False)
    assert result.stdout == "51 of 51 schemas match\n"
