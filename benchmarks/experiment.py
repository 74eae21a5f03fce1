"""Time and memory of `netcog demo`, with one process and with two.

See docs/reference/benchmarks.md.
"""

import statistics
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from harness import Result, command_seconds, report

REPEATS = 3


def demo_cost(jobs: int) -> tuple[float, float, float]:
    """Wall seconds, the peak of all its processes' resident megabytes, and megabytes on disk."""
    peak, is_over = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not is_over.wait(0.25):
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process().children(recursive=True)
                peak = max(peak, sum(child.memory_info().rss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        seconds = command_seconds(Path(folder), "demo", "--jobs", jobs)
        is_over.set()
        # A file that several runs share is on the disk once.
        files = {one.st_ino: one.st_size for one in map(Path.stat, Path(folder).rglob("*"))}
        size = sum(files.values())
    return seconds, peak / 1e6, size / 1e6


def main() -> None:
    # In turn, so that a busy spell on the host falls on both.
    one, two = zip(*((demo_cost(1), demo_cost(2)) for _ in range(REPEATS)), strict=True)
    alone = statistics.median(cost[0] for cost in one)
    seconds, memory, disk = map(statistics.median, zip(*two, strict=True))
    report(
        [
            Result("`netcog demo`, two processes", seconds, "s", 120),
            Result("Its peak memory, all processes", memory, "MB", 1500),
            Result("Its size on disk", disk, "MB", 150),
            Result("One process", alone, "s"),
            Result("Two processes' time, as a share of one's", seconds / alone, "", 1 / 1.7),
        ]
    )


if __name__ == "__main__":
    main()
