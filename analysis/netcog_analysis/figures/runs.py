"""The runs of a figure, and the waves that forks have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from os import PathLike

from netcog_analysis.errors import NetcogError
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.waves import Wave

# Okabe and Ito's palette, without the yellow that vanishes on white. The markers tell the runs
# apart in grey print, and beyond six runs.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
SHARED = "all runs"
SHARED_COLOUR = "#333333"


@dataclass(frozen=True, eq=False)
class Run:
    folder: SurveyFolder
    label: str
    colour: str
    marker: str


def open_runs(paths: Sequence[str | PathLike[str]]) -> list[Run]:
    """One run for each distinct folder, under a label that no other has."""
    if not paths:
        raise NetcogError("There is nothing to draw. Give at least one survey folder.")
    folders: dict[object, SurveyFolder] = {}
    for folder in map(SurveyFolder, paths):
        folders.setdefault(folder.path.resolve(), folder)
    seen: Counter[str] = Counter()
    runs = []
    for folder, colour, marker in zip(folders.values(), cycle(COLOURS), cycle(MARKERS)):
        seen[folder.run_name] += 1
        copy = seen[folder.run_name]
        label = folder.run_name if copy == 1 else f"{folder.run_name} ({copy})"
        runs.append(Run(folder, label, colour, marker))
    return runs


@dataclass(frozen=True)
class Slot:
    """A place on the time axis. Repeated waves at one step take a slot each."""

    step: int
    waves: dict[Run, Wave]
    is_shared: bool  # every run holds the same wave, so it is one observation and not several

    @property
    def label(self) -> str:
        ids = {wave.id for wave in self.waves.values()}
        return ids.pop() if len(ids) == 1 else str(self.step)


def slots(runs: Sequence[Run]) -> list[Slot]:
    by_place: dict[tuple[int, int], dict[Run, Wave]] = {}
    for run in runs:
        repeats: Counter[int] = Counter()
        for wave in run.folder.main_waves:
            by_place.setdefault((wave.step, repeats[wave.step]), {})[run] = wave
            repeats[wave.step] += 1
    return [
        Slot(step, waves, len(waves) == len(runs) > 1 and _are_copies(waves))
        for (step, _), waves in sorted(by_place.items())
    ]


def _are_copies(waves: dict[Run, Wave]) -> bool:
    first, *others = [
        (wave.answers, wave.edges, run.folder.background(wave)) for run, wave in waves.items()
    ]
    return all(other == first for other in others)
