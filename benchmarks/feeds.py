"""A day of a crowd on the follow feed, at two sizes. See docs/reference/benchmarks.md."""

import resource
import sys
import tempfile
import time

import netcog
from harness import Result, in_fresh_process, report
from netcog.core.clock import STEPS_PER_HOUR

SIZES = (10_000, 100_000)


def day_of(size: int) -> tuple[float, float, float]:
    """Wall seconds, peak gigabytes and looks. It includes making the run, and every save."""
    began, town = time.perf_counter(), {"crowd.size": size, "feed": True}
    with (
        tempfile.TemporaryDirectory() as storage,
        netcog.start_run("day", "crowd", storage=storage, settings={"town": town}) as run,
    ):
        run.step(24 * STEPS_PER_HOUR)
        seconds, looks = (
            time.perf_counter() - began,
            run._writer().world.state.measures["feed"]["looks"],
        )
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, looks or 0


def main(sizes: tuple[int, ...]) -> None:
    results, per_look = [], []
    for size in sizes:
        seconds, gigabytes, looks = in_fresh_process(day_of, size)
        per_look.append(1000 * seconds / looks)
        is_first = size == SIZES[0]
        results += [
            Result(
                f"A day of {size:,} agents, {looks:,.0f} looks",
                seconds,
                "s",
                120 if is_first else None,
            ),
            Result("Its peak memory", gigabytes, "GB", 2 if is_first else None),
            Result("Each look", per_look[-1], "ms"),
        ]
    if per_look[1:]:
        results.append(
            Result("A look, largest over smallest", per_look[-1] / per_look[0], "times", 1.5)
        )
    report(results)


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or SIZES)
