"""The truths that a wave is scored against: the reference study's layers, and windows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.truth import Pair
from netcog_analysis.reading.waves import Wave
from netcog_analysis.vocabulary import (
    CUMULATIVE,
    NATURAL_LAYER,
    OBSERVED,
    OBSERVED_RECENT,
    RECENT_TIE,
    UNION,
    WINDOWED,
)

DEFAULT_PERMUTATIONS = 999


@dataclass(frozen=True)
class Scoring:
    """The analyst's choices."""

    windows: Sequence[int] = ()
    """Lengths in steps. Empty for the default of each wave."""
    permutations: int = DEFAULT_PERMUTATIONS
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Truth:
    layer: str
    counts: Mapping[Pair, int]
    """The tied pairs alone, with their conversations; 1 in a layer that has no counts."""
    window: int | None = None
    """For the windowed layer, its length in steps."""


def windows_of(folder: SurveyFolder, wave: Wave, scoring: Scoring) -> list[int]:
    """The window that the wave named comes first, then those given or else the defaults."""
    named = folder.provenance[wave.id].window_steps
    others = scoring.windows or _default_windows(folder, wave.step)
    return list(dict.fromkeys([*filter(None, [named]), *others]))


def _default_windows(folder: SurveyFolder, step: int) -> list[int]:
    """After a shock, the time since it; and before it, each of those lengths.

    Without a shock, the last wave but one stands in for it, so that a control fork is scored as
    its shocked twin is.
    """
    steps = sorted({wave.step for wave in folder.waves})
    if folder.shock is None and len(steps) < 2:
        return []
    pivot = folder.shock.step if folder.shock else steps[-2]
    return [step - pivot] if step > pivot else [later - pivot for later in steps if later > pivot]


def windowed_truth(folder: SurveyFolder, wave: Wave, window: int) -> Truth | None:
    """Who began a conversation in the steps (step - window, step]. None without a chat file."""
    log = folder.chats_through(wave.step)
    if log is None:
        return None
    return Truth(WINDOWED, dict(log.counts(wave.step - window, wave.step)), window)


def truths_of(folder: SurveyFolder, wave: Wave, scoring: Scoring) -> list[Truth]:
    talks = wave.edges.counts[CUMULATIVE] if wave.edges else {}
    cumulative = [
        Truth(name, {pair: talks[pair] if name == OBSERVED else 1 for pair in sorted(layer.ties)})
        for name, layer in folder.layers(wave).items()
        if name != OBSERVED_RECENT
    ]
    windowed = (windowed_truth(folder, wave, one) for one in windows_of(folder, wave, scoring))
    return [*cumulative, *filter(None, windowed)]


def matching_truth(
    folder: SurveyFolder, wave: Wave, question: str, truths: Sequence[Truth]
) -> Truth | None:
    """The one of `truths` that a tie question asks about."""
    layer = NATURAL_LAYER[question]
    if layer == UNION and not folder.background(wave):
        layer = OBSERVED
    window = folder.provenance[wave.id].window_steps if question == RECENT_TIE else None
    return next(
        (one for one in truths if one.layer == layer and window in (None, one.window)), None
    )
