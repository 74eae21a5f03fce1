"""Whole experiments whose answer is known, to count how often the pipeline gets it wrong."""

import csv
from collections.abc import Callable
from concurrent.futures import as_completed
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Literal

from netcog.experiment.coordinator import run_experiment
from netcog.experiment.execution.local import process_pool
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import Source
from netcog.minds.settings import Choices
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.experiment.design import smallest_p

ALPHA = 0.05
_MOST_FALSE, _LEAST_FOUND = 0.08, 0.90
_NAME = "calibration"
_SEED = "seed"

Design = Literal["usual", "no onlookers", "twins"]


@dataclass(frozen=True)
class Case:
    about: str
    mind: str
    contrast: str
    has_effect: bool
    design: Design = "usual"


CASES = (
    Case("nothing differs but the random stream", "rules", "sham-control", has_effect=False),
    Case("a real shock, and answers by chance", "random", "hub-control", has_effect=False),
    Case("a real shock, and true answers", "oracle", "hub-control", has_effect=True),
    Case("a real shock, and own ties alone", "ego", "hub-control", has_effect=False),
    Case(
        "a real shock, and no gossip or witnessing",
        "rules",
        "hub-control",
        has_effect=False,
        design="no onlookers",
    ),
    Case(
        "two conditions that differ only in their seeds",
        "rules",
        _SEED,
        has_effect=False,
        design="twins",
    ),
)


@dataclass(frozen=True)
class Check:
    about: str
    mind: str
    contrast: str
    has_effect: bool
    experiments: int
    rejected: int
    rate: float
    limit: int
    """The most rejections that pass, or with a real effect the fewest."""
    passed: bool


def calibrate(
    source: Source,
    experiments: int,
    *,
    seed: int,
    replicates: int | None,
    jobs: int,
    on_progress: Callable[[int, int], None],
) -> list[Check]:
    on_progress(0, experiments)
    rejections = [0] * len(CASES)
    with process_pool(min(jobs, experiments)) as pool:
        seeds = range(seed, seed + experiments)
        futures = [pool.submit(_one_experiment, source, one, replicates) for one in seeds]
        for done, future in enumerate(as_completed(futures), start=1):
            rejections = [n + new for n, new in zip(rejections, future.result(), strict=True)]
            on_progress(done, experiments)
    return [judged(case, n, experiments) for case, n in zip(CASES, rejections, strict=True)]


def check_can_reject(replicates: int | None) -> None:
    if replicates is not None and smallest_p(replicates) > ALPHA:
        raise NetcogError(
            f"No test of {replicates} replicates can reject at {ALPHA}. Give 6 or more."
        )


def _one_experiment(source: Source, seed: int, replicates: int | None) -> list[bool]:
    """Whether each case rejects."""
    designs = dict.fromkeys(case.design for case in CASES)
    p = {design: _p_values(source, design, seed, replicates) for design in designs}
    return [p[case.design][case.mind, case.contrast] <= ALPHA for case in CASES]


def _changes_for(design: Design, seed: int) -> dict[str, object]:
    if design == "no onlookers":
        settings = {"gossip": False, "witnessing": False}
        return {"town_settings": settings, "survey_minds": ["rules"], "arms": ["control", "hub"]}
    if design == "twins":
        sweep = {_SEED: [2 * seed, 2 * seed + 1]}
        return {"sweep": sweep, "survey_minds": ["rules"], "arms": ["control"], "post_waves": []}
    return {}


def _p_values(
    source: Source, design: Design, seed: int, replicates: int | None
) -> dict[tuple[str, str], float]:
    """The primary tests' p by mind and contrast or factor, from the table that a user reads."""
    source = Source(source.path, source.document | _changes_for(design, seed))
    table = "comparisons.csv" if design == "twins" else "contrasts.csv"
    with TemporaryDirectory() as folder:
        experiment = prepare(
            Storage.at(folder), _NAME, source, Choices(), seed=seed, replicates=replicates
        )
        summary = run_experiment(experiment, with_report=False)
        if problems := summary.failed | summary.unfinished:
            raise NetcogError(f"The experiment with seed {seed} failed: {min(problems.values())}")
        with (summary.folder / table).open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["is_primary"] == "1"]
    return {
        (row.get("mind", "rules"), row["contrast"] or row["factor"]): float(row["p"] or 1)
        for row in rows
    }


def judged(case: Case, rejected: int, experiments: int) -> Check:
    from scipy.stats import binom

    if case.has_effect:
        limit = experiments - int(round((1 - _LEAST_FOUND) * experiments, 9))
    else:
        # Of a few experiments, a sound test often rejects more than 8% by luck.
        limit = max(int(_MOST_FALSE * experiments), int(binom.ppf(0.975, experiments, ALPHA)))
    passed = rejected >= limit if case.has_effect else rejected <= limit
    counts = (experiments, rejected, rejected / experiments, limit, passed)
    return Check(case.about, case.mind, case.contrast, case.has_effect, *counts)
