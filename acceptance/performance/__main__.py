"""Print the tables of docs/guides/performance.md: all, or those named on the command line."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from acceptance.performance import export, large_jobspecs, many_jobs
from acceptance.performance.fleets import Fleets, quiet_agent
from tools import build_zip

TABLES = {
    "many_jobs": many_jobs.table,
    "large_jobspecs": large_jobspecs.table,
    "export": export.table,
}


def main(names):
    if unknown := set(names) - set(TABLES):
        sys.exit(f"There is no table {min(unknown)}. Choose from: {', '.join(TABLES)}.")
    if not build_zip.is_current():
        sys.exit("The zip is missing or out of date: run `make dist`.")
    for name in names or TABLES:
        with TemporaryDirectory() as folder, quiet_agent() as agent:
            for cells in TABLES[name](Fleets(Path(folder), agent)):
                print(f"| {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
