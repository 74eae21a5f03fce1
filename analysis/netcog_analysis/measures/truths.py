"""The truths that a wave is scored against: the reference study's layers, circles and windows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import (
    CIRCLE,
    CUMULATIVE,
    GROUP_TIE,
    NATURAL_LAYER,
    OBSERVED,
    OBSERVED_RECENT,
    RECENT_TIE,
    TALKS_IN_A_CIRCLE,
    UNION,
    WINDOWED,
)
from netcog_analysis.data.folder import Layer, SurveyFolder
from netcog_analysis.data.waves import Wave

DEFAULT_PERMUTATIONS = 999
MAX_PERMUTATIONS = 10_000
MAX_WINDOW = 1_000_000_000


@dataclass(frozen=True)
class Scoring:
    """The user's options for scoring."""

    windows: Sequence[int] = ()
    """Window lengths in steps. If empty, each wave uses its defaults."""
    permutations: int = DEFAULT_PERMUTATIONS
    seed: int = 0

    def __post_init__(self) -> None:
        for window in self.windows:
            _check_whole("A window, in steps,", window, 1, MAX_WINDOW)
        _check_whole("The number of permutations", self.permutations, 0, MAX_PERMUTATIONS)
        _check_whole("The seed", self.seed, 0)


def _check_whole(what: str, value: int, low: int, high: int | None = None) -> None:
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not (is_whole and low <= value <= (high or math.inf)):
        span = f"from {low} to {high:,}" if high else f"of {low} or more"
        raise NetcogError(f"{what} cannot be {value!r}. Give a whole number {span}.")


@dataclass(frozen=True, eq=False)
class Truth:
    layer: str
    counts: Mapping[Pair, int]
    """The conversation count of each tied pair, or 1 in a layer that has no counts."""
    window: int | None = None
    """For the windowed layer, its length in steps."""


def windows_of(folder: SurveyFolder, wave: Wave, scoring: Scoring) -> list[int]:
    """List the window that the wave named, and then the given windows or else the defaults."""
    named = folder.provenance[wave.id].window_steps
    others = scoring.windows or _default_windows(folder, wave.step)
    return list(dict.fromkeys([*filter(None, [named]), *others]))


def _default_windows(folder: SurveyFolder, step: int) -> list[int]:
    """List the time since the latest shock, and from the next shock to each wave after it.

    In a run with no shock, the last wave but one acts as the shock. A control fork then gets the
    same windows as its shocked twin.
    """
    surveyed = sorted({wave.step for wave in folder.main_waves})
    steps = sorted({step, *surveyed})
    pivots = [shock.step for shock in folder.shocks] or surveyed[-2:-1]
    start_of = {
        end: max(earlier) for end in steps if (earlier := [one for one in pivots if one < end])
    }
    next_start = min((start for start in start_of.values() if start >= step), default=None)
    return [end - start for end, start in start_of.items() if end == step or start == next_start]


def windowed_truth(folder: SurveyFolder, wave: Wave, window: int) -> Truth | None:
    """Who began a conversation in the steps (step - window, step]. None without a chat file."""
    log = folder.chats_through(wave.step)
    if log is None:
        return None
    return Truth(WINDOWED, dict(log.counts(wave.step - window, wave.step)), window)


def named_window_truth(folder: SurveyFolder, wave: Wave) -> Truth | None:
    """Who talked in the window that `micro_tie_recent` named, if the wave records one."""
    named = folder.provenance[wave.id].window_steps
    return windowed_truth(folder, wave, named) if named else None


def circle_truth(folder: SurveyFolder, wave: Wave) -> Truth | None:
    """Who has a background tie, or has talked more than once. None without an edge file."""
    if wave.edges is None:
        return None
    background = folder.background(wave)
    repeated = {pair for pair, n in wave.edges.counts[CUMULATIVE].items() if n >= TALKS_IN_A_CIRCLE}
    return Truth(
        CIRCLE, dict.fromkeys(sorted(repeated.union(background.ties if background else ())), 1)
    )


def truths_of(folder: SurveyFolder, wave: Wave, scoring: Scoring) -> list[Truth]:
    talks = wave.edges.counts[CUMULATIVE] if wave.edges else {}
    cumulative = [
        Truth(name, {pair: talks[pair] if name == OBSERVED else 1 for pair in sorted(layer.ties)})
        for name, layer in folder.layers(wave).items()
        if name != OBSERVED_RECENT
    ]
    windowed = (windowed_truth(folder, wave, one) for one in windows_of(folder, wave, scoring))
    circle = circle_truth(folder, wave) if wave.answers_to(GROUP_TIE) else None
    return [*cumulative, *filter(None, [circle, *windowed])]


def matching_truth(
    folder: SurveyFolder, wave: Wave, question: str, truths: Sequence[Truth]
) -> Truth | None:
    """The one of `truths` that a tie question asks about."""
    layer = _layer_asked_about(folder, wave, question)
    window = folder.provenance[wave.id].window_steps if question == RECENT_TIE else None
    return next(
        (one for one in truths if one.layer == layer and window in (None, one.window)), None
    )


def matching_layer(folder: SurveyFolder, wave: Wave, question: str) -> Layer | None:
    """As `matching_truth`, for a score that needs no other truth."""
    if question in (GROUP_TIE, RECENT_TIE):
        truth = (circle_truth if question == GROUP_TIE else named_window_truth)(folder, wave)
        return Layer(truth.layer, "", frozenset(truth.counts)) if truth else None
    return folder.layers(wave).get(_layer_asked_about(folder, wave, question))


def _layer_asked_about(folder: SurveyFolder, wave: Wave, question: str) -> str:
    """Name the layer that a question asks about. With no background ties, "any tie" is talk."""
    layer = NATURAL_LAYER[question]
    return OBSERVED if layer == UNION and not folder.background(wave) else layer
