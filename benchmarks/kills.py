"""Kill writing commands at random moments, repeat each, and compare with an unbroken one.

    python benchmarks/kills.py [KILLS]

The tests kill at each write in turn. These kills come from outside, so some land inside SQLite.
"""

import os
import random
import signal
import sys
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Result, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.kills import CASES, Trial, was_killed
from support.mock_endpoint import KEY, MockEndpoint


def faults_of(trial: Trial, kills: int, dice: random.Random) -> list[list[str]]:
    """A kill counts only if the command had not yet ended."""
    child, began = trial.begin(), time.perf_counter()
    was_killed(child)
    seconds, faults = time.perf_counter() - began, []
    while len(faults) < kills:
        child = trial.begin()
        time.sleep(dice.uniform(0, seconds))
        os.kill(child, signal.SIGKILL)
        if was_killed(child):
            faults.append(trial.faults_after_repeat(lists_first=dice.random() < 0.5))
    return faults


if __name__ == "__main__":
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # Its threads do not survive a fork.
    total, dice, results = int(sys.argv[1]) if sys.argv[1:] else 1000, random.Random(0), []
    with MockEndpoint() as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY)
        # An experiment takes as long as all the others together, so it has half a share.
        turns = [*CASES, *(name for name in CASES if name != "experiment")]
        for name, kills in Counter(islice(cycle(turns), total)).items():
            with TemporaryDirectory() as folder:
                faults = [*filter(None, faults_of(Trial(CASES[name], Path(folder)), kills, dice))]
                os.chdir(Path(folder).parent)
            print(f"{name}: {faults or 'no fault'}", file=sys.stderr)
            results.append(Result(f"{name}: of {kills} kills, ended otherwise", len(faults), "", 0))
    report(results)
