"""Print the tables of docs/guides/performance.md."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from acceptance.performance import contenders, export, timing
from acceptance.performance.cases import CASES, USUAL
from tools import build_zip
from tools.dev_agent import Agent

NAMES = [*CASES, "export"]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(USUAL), help=", ".join(NAMES))
    parser.add_argument("--peer", type=Path, help="the Go provider's binary")
    parser.add_argument("--size", type=int, help="how many objects each case has")
    parser.add_argument("--rounds", type=int, help="how often each command is timed")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no case {min(unknown)}. Choose from: {', '.join(NAMES)}")
    if arguments.peer and not arguments.peer.is_file():
        parser.error(f"PEER must name the Go provider's binary, and {arguments.peer} is no file")
    if not build_zip.is_current():
        parser.error("the zip is missing or out of date: run `make dist`")
    return arguments


def quiet_agent():
    """By default an agent computes every job's metrics each second, on the measured cores."""
    return Agent(settings='telemetry { collection_interval = "10s" }')


def show(rows):
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments):
    if cases := [CASES[name] for name in arguments.names if name in CASES]:
        with TemporaryDirectory() as folder:
            both = contenders.install(Path(folder), arguments.peer)
            show(timing.header(both))
            for case in cases:
                size, rounds = arguments.size or case.size, arguments.rounds or case.rounds
                with quiet_agent() as agent:
                    show(timing.rows(case._replace(size=size, rounds=rounds), both, agent))
        print()
    if "export" in arguments.names:
        with quiet_agent() as agent:
            show(export.table(agent, arguments.size or 2000))


if __name__ == "__main__":
    main(parse_arguments())
