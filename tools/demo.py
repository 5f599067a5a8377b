"""Apply examples/demo to a throwaway agent, plan again, and destroy."""

import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import ROOT, mirror
from tools.dev_agent import Agent, clean_environment
from tools.programs import program


def announce(step):
    print(f"\n==> {step}", flush=True)


def run_demo(agent, scratch):
    folder = shutil.copytree(ROOT / "examples/demo", scratch / "demo")
    environment = clean_environment(
        NOMAD_ADDR=agent.address,
        NOMAD_TOKEN=agent.token,
        TF_CLI_CONFIG_FILE=str(mirror.make_mirror(scratch, ["localhost/local/nomad"])),
        TF_IN_AUTOMATION="1",
    )

    def terraform(*arguments):
        announce(f"terraform {' '.join(arguments)}")
        command = [program("terraform"), *arguments, "-input=false"]
        if subprocess.run(command, cwd=folder, env=environment, check=False).returncode:
            sys.exit(f"The demo failed at terraform {arguments[0]}.")

    terraform("init")
    terraform("apply", "-auto-approve")
    terraform("plan", "-detailed-exitcode")  # any change is a failure
    terraform("destroy", "-auto-approve")


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # both unwind, and stop the agent
    announce("Starting a Nomad agent and a CSI plugin")
    with Agent() as agent, tempfile.TemporaryDirectory() as scratch:
        agent.start_csi_plugin()
        run_demo(agent, Path(scratch))
    announce("The second plan was empty. The job, the volume and the agent are gone.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
