"""Run the core acceptance tests for each pair of a Nomad version and a CLI version."""

import os
import subprocess
import sys

from tools.programs import PROGRAMS, program

NOMAD_VERSIONS = ("1.6.3", "1.9.7", "1.11.3")
CLIS = (("terraform", "1.5.7"), ("terraform", "1.15.5"), ("tofu", "1.11.5"))


def run_core_tests(nomad_version, cli, cli_version):
    """Return whether they passed, and pytest's last line."""
    environment = {
        **os.environ,
        "ACCEPTANCE_CLI": cli,
        PROGRAMS["nomad"][2]: str(program("nomad", nomad_version)),
        PROGRAMS[cli][2]: str(program(cli, cli_version)),
    }
    command = [sys.executable, "-m", "pytest", "-q", "-m", "core", *sys.argv[1:], "acceptance"]
    result = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, text=True, check=False
    )
    if result.returncode:
        print(result.stdout, file=sys.stderr)
    return not result.returncode, result.stdout.splitlines()[-1]


def main():
    results = []
    for nomad_version in NOMAD_VERSIONS:
        for cli, cli_version in CLIS:
            passed, summary = run_core_tests(nomad_version, cli, cli_version)
            print(f"Nomad {nomad_version}, {cli} {cli_version}: {summary}", flush=True)
            results.append(passed)
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
