"""Measuring one replicate: each outcome in both arms, and whether the shock took effect."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.experiment.catalogue import (
    OUTCOMES,
    RELATIVE_REVISION,
    REVISION,
    Outcome,
    own_instrument_outcomes,
    spread_outcomes,
)
from netcog_analysis.experiment.design import Contrast, Design, Replicate
from netcog_analysis.experiment.revision import Revision
from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.experiment.tie_scores import Reading
from netcog_analysis.measures.instrument_checks import InstrumentCheck
from netcog_analysis.measures.spread.named import courses
from netcog_analysis.measures.standing import over_respondents

Course = Sequence[tuple[int, float | None]]
"""Values in order of step. Each holds until the next."""


@dataclass(frozen=True)
class Levels:
    """One outcome at the pre-wave, and at a post-wave of both arms."""

    pre: float | None
    arm: float | None
    against: float | None
    n_respondents: int | None = None

    @property
    def d(self) -> float | None:
        """The difference between the arms. The pre-wave cancels out, so it is not needed."""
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
class Effect:
    """One contrast at one post-wave of one panel."""

    contrast: Contrast
    panel: int
    """The panel's index in the design."""
    steps_after: int
    target: str | None
    levels: Mapping[str, Levels]
    """By outcome, for those that were asked."""
    check: Check | None
    """None without a target."""


@dataclass(frozen=True)
class ArmLevel:
    """One outcome of the whole town, in one arm at one wave."""

    arm: str
    panel: int
    steps_after: int
    """0 for the pre-wave."""
    outcome: str
    value: float | None


@dataclass(frozen=True)
class Measurements:
    effects: Sequence[Effect]
    """A contrast that lacks an arm has none."""
    minds: Sequence[Provenance]
    """For each panel, which mind answered and which ran the town."""
    is_sampled: bool = False
    spread: Mapping[str, Outcome] = field(default_factory=dict)
    """The outcomes that the replicate's stories, opinions, systems and own instruments give."""
    parting: int = 0
    arm_levels: Sequence[ArmLevel] = ()
    courses: Mapping[str, Mapping[str, Course]] = field(default_factory=dict)
    """Time series by arm and outcome. Only a what-if experiment has these."""
    instrument_checks: Sequence[InstrumentCheck] = ()


def measure(design: Design, replicate: Replicate) -> Measurements:
    """Read the waves of a replicate that is done."""
    arms, ending = replicate.arms, replicate.wave_ending

    @cache
    def folder(arm: str) -> SurveyFolder:
        return SurveyFolder(arms[arm].survey_dir)

    contrasts = [one for one in design.contrasts if one.arm in arms and one.against in arms]
    compared = sorted({arm for one in contrasts for arm in (one.arm, one.against)})
    compared = compared if design.contrasts else list(arms)
    if not arms:
        return Measurements([], [Provenance() for _ in design.panels])
    effects: list[Effect] = []
    levels: list[ArmLevel] = []
    spread: dict[str, Outcome] = {}
    minds, checks, is_sampled = [], [], False
    for place, panel in enumerate(design.panels):
        pre = Snapshot(folder(min(compared or arms)), panel.pre + ending, replicate.window)
        notes = tuple(folder(min(compared or arms)).input_notes([pre.wave]))
        minds.append(replace(pre.provenance, record={}, input_notes=notes))
        is_sampled |= pre.wave.sample is not None
        checks.append(pre.instrument_check())
        spread |= own_instrument_outcomes(pre) | ({} if panel.post else spread_outcomes([pre]))
        outcomes = _asked(design, spread, [pre])
        # Start with the last wave, because it has every story that the earlier ones have.
        for steps_after, wave in reversed(list(panel.post.items())):
            posts = {
                arm: Snapshot(folder(arm), wave + ending, replicate.window) for arm in compared
            }
            spread |= spread_outcomes(posts.values())
            checks += [post.instrument_check() for post in posts.values()]
            outcomes = _asked(design, spread, posts.values())
            of_arms = [one for one in outcomes if not _is_only_compared(design, one)]
            for contrast in contrasts:
                waves = _Waves(replicate, contrast, pre, posts)
                both = dict(waves.levels(of_arms, design.primary_outcome))
                effects.append(
                    Effect(contrast, place, steps_after, waves.target, both, waves.check())
                )
            if design.is_what_if:
                levels += _arm_levels(place, steps_after, posts, outcomes)
        if design.is_what_if:
            levels += _arm_levels(place, 0, dict.fromkeys(compared, pre), outcomes)
        elif design.factors:
            levels += _arm_levels(place, 0, {"": pre}, outcomes)
    return Measurements(
        sorted(effects, key=lambda one: (one.panel, one.steps_after)),
        minds,
        is_sampled,
        spread,
        pre.wave.step,
        sorted(levels, key=lambda one: (one.panel, one.steps_after)),
        {arm: courses(folder(arm)) for arm in compared if design.is_what_if},
        checks,
    )


def _asked(
    design: Design, spread: Mapping[str, Outcome], waves: Collection[Snapshot]
) -> list[Outcome]:
    return [
        outcome
        for outcome in in_order(design, spread).values()
        if outcome.name == design.primary_outcome
        or (any(map(outcome.applies, waves)) and (design.factors or not outcome.is_detail))
    ]


def _is_only_compared(design: Design, outcome: Outcome) -> bool:
    return outcome.is_detail and outcome.name != design.primary_outcome


def in_order(design: Design, spread: Mapping[str, Outcome]) -> dict[str, Outcome]:
    """All outcomes, with those first that the experiment is about."""
    others = {**{one.name: one for one in design.own_outcomes}, **spread}
    return {**others, **OUTCOMES} if design.is_what_if else {**OUTCOMES, **others}


def _arm_levels(
    panel: int, steps_after: int, waves: Mapping[str, Snapshot], outcomes: Sequence[Outcome]
) -> Iterator[ArmLevel]:
    for (arm, seen), outcome in product(waves.items(), outcomes):
        if not outcome.needs_target:
            reading = outcome.read(seen, "")
            level = (
                over_respondents(seen.wave, reading) if isinstance(reading, Mapping) else reading
            )
            yield ArmLevel(arm, panel, steps_after, outcome.name, level)


class _Waves:
    """The three waves behind one effect."""

    def __init__(
        self, replicate: Replicate, contrast: Contrast, pre: Snapshot, posts: Mapping[str, Snapshot]
    ) -> None:
        first, second = replicate.arms[contrast.arm], replicate.arms[contrast.against]
        self.target = first.target
        self._is_isolated = first.is_isolated
        self._pre, self._arm, self._against = pre, posts[contrast.arm], posts[contrast.against]
        in_both = self._arm.respondents & self._against.respondents
        self._respondents = sorted(in_both - {first.target, second.target})

    def levels(self, outcomes: Sequence[Outcome], primary: str) -> Iterator[tuple[str, Levels]]:
        for outcome in outcomes:
            if self.target or outcome.name == primary or not outcome.needs_target:
                yield outcome.name, self._levels(outcome)

    def _levels(self, outcome: Outcome) -> Levels:
        if outcome.needs_target and self.target is None:
            return Levels(None, None, None)
        waves = (self._pre, self._arm, self._against)
        if outcome.name in (REVISION, RELATIVE_REVISION):
            revision = Revision(*waves, self._respondents)
            kept = revision.kept if outcome.name == REVISION else revision.kept_beyond_lasting
            y_pre, y_arm, y_against = map(kept, waves)
            return Levels(y_pre, y_arm, y_against, len({who for who, _ in revision.lapsed}))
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
