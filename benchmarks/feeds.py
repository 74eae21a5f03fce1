"""A crowd on the follow feed, at two sizes. See docs/reference/benchmarks.md."""

import os
import tempfile

from harness import Result, report
from netcog.core.clock import STEPS_PER_HOUR
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from scale import command

SMALL, LARGE = 10_000, 100_000
HOURS_COMPARED = 3


def life_of(size: int, hours: int) -> tuple[float, float, float]:
    """Wall seconds, peak gigabytes and looks, of a whole command."""
    settings, steps = ("--set", f"crowd.size={size}", "--set", "feed=true"), hours * STEPS_PER_HOUR
    with tempfile.TemporaryDirectory() as storage:
        os.environ["NETCOG_STORAGE"] = storage
        used = command("run", "day", "--from", "crowd", *settings, "--steps", steps)
        with RunFile.open(Storage.at().folder_of("day")) as file:
            measured = eventlog.system_measures(file, steps)
    looks = max(value for *_, name, value in measured if name == "looks")
    print(f"{size:,} agents, {hours} hours: {looks:,.0f} looks in {used.seconds:.0f} s", flush=True)
    return used.seconds, used.megabytes / 1000, looks


def main() -> None:
    seconds, gigabytes, _ = life_of(SMALL, 24)
    results = [
        Result(f"A day of {SMALL:,} agents", seconds, "s", 120),
        Result("Its peak memory", gigabytes, "GB", 2),
    ]
    per_look = []
    for size in (SMALL, LARGE):
        seconds, gigabytes, looks = life_of(size, HOURS_COMPARED)
        per_look.append(1000 * seconds / looks)
        results.append(Result(f"A look of {size:,}, over {HOURS_COMPARED} h", per_look[-1], "ms"))
        results.append(Result("Its peak memory", gigabytes, "GB"))
    report([*results, Result("Large over small", per_look[1] / per_look[0], "times", 1.5)])


if __name__ == "__main__":
    main()
