import subprocess

from acceptance.shipping.programs import pinned
from tools import ROOT


def test_workflows_pass_actionlint():
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    command = [pinned("actionlint"), "-shellcheck", pinned("shellcheck"), *workflows]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_launcher_suits_any_posix_shell():
    command = [pinned("shellcheck"), ROOT / "tools" / "bundle" / "launcher.sh"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
