import os
import subprocess
import sys

import pytest

from acceptance.support.programs import pinned
from tools import ROOT
from tools.build_zip import ZIP
from tools.programs import program


def test_workflows_pass_actionlint():
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    command = [pinned("actionlint"), "-shellcheck", pinned("shellcheck"), *workflows]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.skipif(bool(os.environ.get("FROM_SOURCE")), reason="needs the zip")
def test_the_script_for_the_windows_runner_works_with_this_machines_zip(user):
    script = ROOT / "acceptance/getting_started/first_job.py"
    output = user.run(sys.executable, "-I", script, ZIP, program("nomad"), program("terraform"))
    assert "Resources: 1 added" in output
    assert "Resources: 1 destroyed" in output


def test_the_launcher_suits_any_posix_shell():
    command = [pinned("shellcheck"), ROOT / "tools" / "bundle" / "launcher.sh"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
