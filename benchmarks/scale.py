"""A thousand agents, and ten days, with the `rules` mind. See docs/reference/benchmarks.md."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import Result, in_fresh_process, report
from netcog.api import open_run, start_run

DAY = 8640


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def command(*arguments: object) -> Usage:
    """Of a whole `netcog` command, from starting Python to its exit."""
    began = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("netcog"), *map(str, arguments)])
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"netcog {arguments[0]} failed")
    return Usage(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3)


def growth_over_ten_days(run_name: str) -> tuple[float, float, float]:
    """Day ten over day one, in CPU time with saves and in conversations; and the peak megabytes."""
    used, talks = [], [0]
    with open_run(run_name) as run:
        run.step(1)  # Loading the town and the embedder is no part of a step.
        for _ in range(10):
            began = time.process_time()
            run.step(DAY)
            used.append(time.process_time() - began)
            talks.append(run.status()["conversations"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return used[-1] / used[0], (talks[-1] - talks[-2]) / talks[1], peak


def main(folder: Path) -> None:
    os.environ.update(NETCOG_STORAGE=str(folder / "storage"), NETCOG_ASSETS=str(folder / "assets"))
    making = command("town", "new", "thousand", "--agents", 1000)
    command("town", "new", "hundred", "--agents", 100)

    start_run("small", "hundred").close()
    growth, _, ten_days_megabytes = in_fresh_process(growth_over_ten_days, "small")
    start_run("forgetful", "hundred", settings={"town": {"retriever": "forgetting"}}).close()
    fading, more_talks, _ = in_fresh_process(growth_over_ten_days, "forgetful")
    start_up = command("run", "start", "--from", "hundred", "--steps", 1)
    small_day = command("run", "day", "--from", "hundred", "--steps", DAY)
    day = command("run", "large", "--from", "thousand", "--steps", DAY)
    on_disk = sum(path.stat().st_size for path in (folder / "storage/large").rglob("*")) / 1e6
    wave = command("survey", "large", "evening")

    # The large town's figure has its start-up in it and the small one's has not, which is harsher.
    small = 1e6 * (small_day.cpu_seconds - start_up.cpu_seconds) / (100 * DAY)
    large = 1e6 * day.cpu_seconds / (1000 * DAY)
    report(
        [
            Result("Generating 1,000 agents", making.seconds, "s"),
            Result("1,000 agents for 24 hours", day.seconds, "s", 300),
            Result("Its peak memory", day.megabytes, "MB", 3000),
            Result("Its run file", on_disk, "MB"),
            Result("A sampled wave of that run", wave.seconds, "s", 60),
            Result("The wave's peak memory", wave.megabytes, "MB", 3000),
            Result("CPU per agent-step, 100 agents", small, "µs"),
            Result("CPU per agent-step, 1,000 agents", large, "µs"),
            Result("1,000 against 100", large / small, "times", 2),
            Result("Day ten against day one, 100 agents", growth, "times", 2),
            Result("The same with forgetting", fading, "times", 1.2),
            Result("Its conversations, day ten against day one", more_talks, "times"),
            Result("Peak memory of those ten days", ten_days_megabytes, "MB"),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
