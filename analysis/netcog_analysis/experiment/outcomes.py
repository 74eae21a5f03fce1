"""Measuring one replicate: each outcome in both arms of each contrast, and the shock's bite."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from netcog_analysis.experiment.catalogue import OUTCOMES, Outcome
from netcog_analysis.experiment.design import Contrast, Design, Replicate
from netcog_analysis.experiment.snapshot import Reading, Snapshot
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.provenance import Provenance
from netcog_analysis.scores.standing import over_respondents


@dataclass(frozen=True)
class Levels:
    """One outcome at the pre-wave, and at a post-wave of both arms."""

    pre: float | None
    arm: float | None
    against: float | None
    n_respondents: int | None = None

    @property
    def d(self) -> float | None:
        """The pre-wave cancels, so d is defined even where that is not."""
        return None if self.arm is None or self.against is None else self.arm - self.against


@dataclass(frozen=True)
class Check:
    """Whether the shock changed the true network, and who could have known."""

    degree_arm: int | None
    degree_against: int | None
    new_conversations: int | None
    """None unless the target was isolated."""
    n_respondents: int
    n_could_notice: int | None


@dataclass(frozen=True)
class Comparison:
    """One contrast at one post-wave of one panel."""

    contrast: Contrast
    panel: int
    """Its place in the design's panels."""
    steps_after: int
    target: str | None
    levels: Mapping[str, Levels]
    """By outcome, for those that were asked."""
    check: Check | None
    """None without a target."""


@dataclass(frozen=True)
class Measurements:
    comparisons: Sequence[Comparison]
    """A contrast that lacks an arm has none."""
    minds: Sequence[Provenance]
    """For each panel, who answered and who lived the run."""
    is_sampled: bool = False


def measure(design: Design, replicate: Replicate) -> Measurements:
    """Read the waves of a replicate that is done."""
    arms = replicate.arms

    @cache
    def folder(arm: str) -> SurveyFolder:
        return SurveyFolder(arms[arm].survey_dir)

    contrasts = [one for one in design.contrasts if one.arm in arms and one.against in arms]
    compared = sorted({arm for one in contrasts for arm in (one.arm, one.against)})
    if not arms:
        return Measurements([], [Provenance() for _ in design.panels])
    comparisons: list[Comparison] = []
    minds, is_sampled = [], False
    for place, panel in enumerate(design.panels):
        pre = Snapshot(folder(min(compared or arms)), panel.pre, replicate.window)
        minds.append(replace(pre.provenance, record={}))
        is_sampled |= pre.wave.sample is not None
        for steps_after, wave in panel.post.items():
            posts = {arm: Snapshot(folder(arm), wave, replicate.window) for arm in compared}
            for contrast in contrasts:
                waves = _Waves(replicate, contrast, pre, posts)
                levels = dict(waves.levels(design.primary_outcome))
                comparisons.append(
                    Comparison(contrast, place, steps_after, waves.target, levels, waves.check())
                )
    return Measurements(comparisons, minds, is_sampled)


class _Waves:
    """The three waves behind one comparison."""

    def __init__(
        self, replicate: Replicate, contrast: Contrast, pre: Snapshot, posts: Mapping[str, Snapshot]
    ) -> None:
        first, second = replicate.arms[contrast.arm], replicate.arms[contrast.against]
        self.target = first.target
        self._is_isolated = first.is_isolated
        self._pre, self._arm, self._against = pre, posts[contrast.arm], posts[contrast.against]
        in_both = self._arm.respondents & self._against.respondents
        self._respondents = sorted(in_both - {first.target, second.target})

    def levels(self, primary: str) -> Iterator[tuple[str, Levels]]:
        for name, outcome in OUTCOMES.items():
            if name == primary or outcome.applies(self._arm) or outcome.applies(self._against):
                yield name, self._levels(outcome)

    def _levels(self, outcome: Outcome) -> Levels:
        if outcome.needs_target and self.target is None:
            return Levels(None, None, None)
        waves = (self._pre, self._arm, self._against)
        readings = [outcome.read(wave, self.target or "") for wave in waves]
        _, arm, against = readings
        if not (isinstance(arm, Mapping) and isinstance(against, Mapping)):
            y_pre, y_arm, y_against = (self._mean_over([], reading) for reading in readings)
            return Levels(y_pre, y_arm, y_against)
        paired = [who for who in self._respondents if None not in (arm.get(who), against.get(who))]
        y_pre, y_arm, y_against = (self._mean_over(paired, reading) for reading in readings)
        return Levels(y_pre, y_arm, y_against, len(paired))

    def check(self) -> Check | None:
        target = self.target
        if target is None:
            return None
        new = self._arm.talks_since(self._pre.wave.step) if self._is_isolated else None
        exposed = self._against.exposed_to_recent_talk
        aware = {who for who, pair in exposed or () if target in pair}
        return Check(
            self._arm.true_degree(target, recent=True),
            self._against.true_degree(target, recent=True),
            None if new is None else sum(n for pair, n in new.items() if target in pair),
            len(self._respondents),
            None if exposed is None else len(aware.intersection(self._respondents)),
        )

    def _mean_over(self, respondents: Sequence[str], reading: Reading) -> float | None:
        if not isinstance(reading, Mapping):
            return reading
        return over_respondents(self._arm.wave, {who: reading.get(who) for who in respondents})
