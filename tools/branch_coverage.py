"""Judge the last `coverage run` by branches alone. Coverage's own threshold counts lines too."""

import json
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import coverage

LEAST_OF_SOURCE, LEAST_OF_DECISIONS = 60, 90
#: The pure modules that decide what happens to a job or a volume.
DECISIONS = [
    f"provider/nomad_provider/{name}.py"
    for name in (
        "actions/job_restart/decide",
        "lifecycle/conflicts",
        "operations/drain/decide",
        "operations/health/judge",
        "operations/health/verdicts",
        "resources/volumes/csi_rules",
        "resources/volumes/decide",
        "resources/volumes/host_rules",
        "resources/volumes/occupants",
        "resources/job/decide",
    )
]


def summaries() -> dict[str, dict[str, int]]:
    """Return the counts of every source file, whether or not a test imported it."""
    measured = coverage.Coverage()
    measured.load()
    with NamedTemporaryFile() as report:
        measured.json_report(outfile=report.name)
        files = json.loads(Path(report.name).read_text())["files"]
    return {name: file["summary"] for name, file in files.items()}


def is_enough(title: str, files: list[dict[str, int]], least: int) -> bool:
    covered, total = (sum(f[key] for f in files) for key in ("covered_branches", "num_branches"))
    enough = covered * 100 >= total * least
    verdict = "" if enough else f", which is below {least}%"
    print(f"{title}: {covered:,} of {total:,} branches, {covered / total:.1%}{verdict}")
    return enough


def main() -> None:
    files = summaries()
    verdicts = [
        is_enough("Source", list(files.values()), LEAST_OF_SOURCE),
        is_enough("Decisions", [files[name] for name in DECISIONS], LEAST_OF_DECISIONS),
    ]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
