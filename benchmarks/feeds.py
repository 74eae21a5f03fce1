"""A crowd on the follow feed, at two sizes. See docs/reference/benchmarks.md."""

import resource
import tempfile
import time

import netcog
from harness import Result, in_fresh_process, report
from netcog.core.clock import STEPS_PER_HOUR

SMALL, LARGE = 10_000, 100_000
HOURS_COMPARED = 6


def life_of(size: int, hours: int) -> tuple[float, float, float]:
    """Wall seconds, peak gigabytes and looks. It includes making the run, and every save."""
    began, town = time.perf_counter(), {"crowd.size": size, "feed": True}
    with (
        tempfile.TemporaryDirectory() as storage,
        netcog.start_run("day", "crowd", storage=storage, settings={"town": town}) as run,
    ):
        run.step(hours * STEPS_PER_HOUR)
        seconds = time.perf_counter() - began
        looks = run._writer().world.state.measures["feed"]["looks"] or 0
    print(f"{size:,} agents, {hours} hours: {looks:,.0f} looks in {seconds:.0f} s", flush=True)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, looks


def main() -> None:
    seconds, gigabytes, _ = in_fresh_process(life_of, SMALL, 24)
    results = [
        Result(f"A day of {SMALL:,} agents", seconds, "s", 120),
        Result("Its peak memory", gigabytes, "GB", 2),
    ]
    per_look = []
    for size in (SMALL, LARGE):
        seconds, gigabytes, looks = in_fresh_process(life_of, size, HOURS_COMPARED)
        per_look.append(1000 * seconds / looks)
        results.append(Result(f"A look of {size:,}, over {HOURS_COMPARED} h", per_look[-1], "ms"))
        results.append(Result("Its peak memory", gigabytes, "GB"))
    report([*results, Result("Large over small", per_look[1] / per_look[0], "times", 1.5)])


if __name__ == "__main__":
    main()
