"""Time and memory of `netcog analyze` on three 25-agent waves. See docs/reference/benchmarks.md."""

import resource
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Result, command_seconds, in_fresh_process, report

RUN = "n25"
REPEATS = 3


def make_study(storage: Path) -> None:
    """A wave at step 1,800, the hub's isolation, and waves at 2,400 and 3,000."""
    commands = [
        ("run", RUN, "--from", "base_the_ville_n25", "--steps", 1800),
        ("survey", RUN, "pre", "--instruments", "all", "--window", 600),
        ("shock", RUN, "isolate-hub"),
        ("run", RUN, "--steps", 600),
        ("survey", RUN, "post", "--instruments", "all"),
        ("run", RUN, "--steps", 600),
        ("survey", RUN, "late", "--instruments", "all"),
    ]
    for command in commands:
        command_seconds(storage, *command)


def analysis_cost(storage: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes. The command must be the caller's only child."""
    wall = command_seconds(storage, "analyze", RUN, "--permutations", 999)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return wall, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6


def main(storage: Path) -> None:
    make_study(storage)
    costs = [in_fresh_process(analysis_cost, storage) for _ in range(REPEATS)]
    wall, cpu, megabytes = map(statistics.median, zip(*costs, strict=True))
    report(
        [
            Result("`netcog analyze`, three 25-agent waves, CPU", cpu, "s", 10),
            Result("The same, wall time", wall, "s"),
            Result("The same, peak memory", megabytes, "MB", 500),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
