"""What the benchmarks share: fresh processes, medians, and one table of results."""

import multiprocessing
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

REPEATS = 5


class Result(NamedTuple):
    measure: str
    value: float
    unit: str
    target: float | None = None
    smallville: str = ""


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    """So that whatever is loaded on first use is paid for in every repeat."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def median_of(measure: Callable[[int], float], repeats: int = REPEATS) -> float:
    return statistics.median(measure(repeat) for repeat in range(repeats))


def command_seconds(storage: Path, *arguments: object) -> float:
    """Wall time of a whole `netcog` command, from starting Python to its exit."""
    command = [str(Path(sys.executable).with_name("netcog")), *map(str, arguments)]
    environment = os.environ | {"NETCOG_STORAGE": str(storage)}
    began = time.perf_counter()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def report(results: list[Result]) -> None:
    """Print a Markdown table, and exit with 1 if a target is missed."""
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | netcog | Target | Smallville |\n|---|---|---|---|")
    missed = [r for r in results if r.target is not None and r.value > r.target]
    for result in results:
        value = f"{result.value:,.0f}" if result.value >= 100 else f"{result.value:.3g}"
        verdict = " MISSED" if result in missed else ""
        target = "" if result.target is None else f"{result.target:,g} {result.unit}{verdict}"
        print(f"| {result.measure} | {value} {result.unit} | {target} | {result.smallville} |")
    sys.exit(1 if missed else 0)
