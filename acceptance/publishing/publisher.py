"""Somebody with a throwaway GnuPG keyring, who makes releases."""

import os
import subprocess
import sys

from acceptance.support.programs import pinned
from tools import ROOT
from tools.dev_agent import clean_environment

KEY = "releases@example.invalid"
PASSPHRASE = "a throwaway passphrase"


class Publisher:
    def __init__(self, keyring):
        self.environment = clean_environment(
            GNUPGHOME=str(keyring),
            GPG_PASSPHRASE=PASSPHRASE,
            PATH=f"{pinned('gpg').parent}:{os.environ['PATH']}",
            PYTHONPATH=str(ROOT / "provider"),
        )
        (keyring / "gpg.conf").write_text("armor\n")  # which the CLIs would refuse
        (keyring / "gpg-agent.conf").write_text("s2k-count 65536\n")  # spares seconds of hashing

    def run(self, *command, **variables):
        environment = {**self.environment, **variables}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    def add_key(self, address, algorithm):
        unattended = ("--batch", "--pinentry-mode", "loopback", "--passphrase", PASSPHRASE)
        done = self.run("gpg", *unattended, "--quick-generate-key", address, algorithm, "sign")
        assert done.returncode == 0, done.stderr

    def release(self, dist, *options, key=KEY, **variables):
        # -S hides every installed package, as in the workflow's signing step.
        command = (sys.executable, "-S", "-m", "tools.release", "--dist", dist, "--key", key)
        done = self.run(*command, *options, **variables)
        assert "Traceback" not in done.stderr, done.stderr
        return done
