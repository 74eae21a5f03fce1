"""The runs of a figure, and the waves that forks have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from os import PathLike

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.shocks import Shock
from netcog_analysis.data.waves import Wave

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
    """The run's name, for tables, notes and captions."""
    key: str
    """The run's label inside a figure. Empty if it is the only run."""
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
    looks = zip(_keys(list(folders.values())), cycle(COLOURS), cycle(MARKERS))
    for folder, look in zip(folders.values(), looks, strict=True):
        seen[folder.run_name] += 1
        copy = seen[folder.run_name]
        label = folder.run_name if copy == 1 else f"{folder.run_name} ({copy})"
        runs.append(Run(folder, label, *look))
    return runs


def _keys(folders: Sequence[SurveyFolder]) -> list[str]:
    """Label each run by its shock, since a run's name means nothing to a paper's reader."""
    done = [_shock_in_words(folder.shock) for folder in folders]
    if len(set(done)) == len(done):
        return done if len(done) > 1 else [""]
    if len(set(done)) == 1:
        return [f"run {number}" for number in range(1, len(done) + 1)]
    return [f"run {number}: {words}" for number, words in enumerate(done, start=1)]


def role_of(shock: Shock) -> str | None:
    return {"degree": "hub", "betweenness": "broker"}.get(shock.criterion or "")


def _shock_in_words(shock: Shock | None) -> str:
    if shock is None:
        return "no shock"
    return f"{role_of(shock) or shock.target} {'removed' if shock.is_removal else 'isolated'}"


def names_of(runs: Sequence[Run]) -> str:
    """Return a caption's sentence that names the runs."""
    named = (f"{run.label} ({run.key})" if run.key else run.label for run in runs)
    return f"Run{'s' * (len(runs) > 1)}: {', '.join(named)}."


@dataclass(frozen=True)
class Slot:
    """A place on the time axis. Repeated waves at one step take a slot each."""

    step: int
    waves: dict[Run, Wave]
    is_shared: bool  # every run has the same wave, so it counts as one observation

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
