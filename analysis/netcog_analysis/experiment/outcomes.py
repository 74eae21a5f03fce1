"""Measuring one replicate: each outcome in both arms, and whether the shock took effect."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from netcog_analysis.base.pairs import Pair
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.data.spread_rows import System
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
from netcog_analysis.stats.uncertainty import mean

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

    degree_arm: float | None
    degree_against: float | None
    new_conversations: int | None
    """None unless the target was isolated."""
    n_respondents: int
    n_could_notice: int | None


@dataclass(frozen=True)
class Ring:
    """The effect on the respondents at one distance from the target."""

    distance: str
    outcome: str
    perceived: Levels
    exposed: Levels
    true: Levels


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
    rings: Sequence[Ring] = ()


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
    systems: Sequence[System] = ()


def measure(design: Design, replicate: Replicate) -> Measurements:
    """Read the waves of a replicate that is done."""
    arms, ending = replicate.arms, replicate.wave_ending

    @cache
    def folder(arm: str) -> SurveyFolder:
        return SurveyFolder(arms[arm].survey_dir)

    def snapshot(arm: str, wave: str, steps_after: int) -> Snapshot:
        parting = replicate.unsurveyed_from
        step = None if parting is None else parting + steps_after
        return Snapshot(folder(arm), wave + ending, replicate.window, step)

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
        pre = snapshot(min(compared or arms), panel.pre, 0)
        notes = tuple(folder(min(compared or arms)).input_notes([pre.wave]))
        minds.append(replace(pre.provenance, record={}, input_notes=notes))
        is_sampled |= pre.wave.sample is not None
        checks.append(pre.instrument_check())
        spread |= own_instrument_outcomes(pre) | ({} if panel.post else spread_outcomes([pre]))
        outcomes = _asked(design, spread, [pre])
        # Start with the last wave, because it has every story that the earlier ones have.
        for steps_after, wave in reversed(list(panel.post.items())):
            posts = {arm: snapshot(arm, wave, steps_after) for arm in compared}
            spread |= spread_outcomes(posts.values())
            checks += [post.instrument_check() for post in posts.values()]
            outcomes = _asked(design, spread, posts.values())
            of_arms = [one for one in outcomes if not _is_only_compared(design, one)]
            for contrast in contrasts:
                waves = _Waves(replicate, contrast, pre, posts)
                both = dict(waves.levels(of_arms, design.primary_outcome))
                found = (both, waves.check(), list(waves.rings(design.primary_outcome)))
                effects.append(Effect(contrast, place, steps_after, waves.target, *found))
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
        [one for arm in compared if (its := folder(arm).spread_heading) for one in its.systems],
    )


def _asked(
    design: Design, spread: Mapping[str, Outcome], waves: Collection[Snapshot]
) -> list[Outcome]:
    is_surveyed = any(wave.is_surveyed for wave in waves)
    return [
        outcome
        for outcome in (in_order(design, spread) if is_surveyed else spread).values()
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
        if not (outcome.needs_target or outcome.needs_pair):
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
        self._targets = (first.target,) if first.target else first.group
        self._pair, self._is_isolated = first.pair, first.is_isolated
        self.target = "; ".join(self._targets or self._pair or ()) or None
        self._pre, self._arm, self._against = pre, posts[contrast.arm], posts[contrast.against]
        in_both = self._arm.respondents & self._against.respondents
        involved = {first.target, second.target, *first.involved, *second.involved}
        self._respondents = sorted(in_both - involved)
        self._readings: dict[str, list[Reading]] = {}

    def levels(self, outcomes: Sequence[Outcome], primary: str) -> Iterator[tuple[str, Levels]]:
        for outcome in outcomes:
            if self._subjects(outcome):
                yield outcome.name, self._levels(outcome, self._respondents)
            elif outcome.name == primary:
                yield outcome.name, Levels(None, None, None)

    def _subjects(self, outcome: Outcome) -> Sequence[str]:
        """Whom the outcome is read for. Over several targets, it is their mean."""
        if outcome.needs_pair:
            return [";".join(self._pair)] if self._pair else []
        return self._targets if outcome.needs_target else [""]

    def _levels(self, outcome: Outcome, respondents: Sequence[str]) -> Levels:
        waves = (self._pre, self._arm, self._against)
        if outcome.name in (REVISION, RELATIVE_REVISION):
            revision = Revision(*waves, respondents)
            kept = revision.kept if outcome.name == REVISION else revision.kept_beyond_lasting
            y_pre, y_arm, y_against = map(kept, waves)
            return Levels(y_pre, y_arm, y_against, len({who for who, _ in revision.lapsed}))
        if outcome.name not in self._readings:
            self._readings[outcome.name] = [
                _mean_of([outcome.read(wave, one) for one in self._subjects(outcome)])
                for wave in waves
            ]
        _, arm, against = readings = self._readings[outcome.name]
        if not (isinstance(arm, Mapping) and isinstance(against, Mapping)):
            y_pre, y_arm, y_against = (self._mean_over([], reading) for reading in readings)
            return Levels(y_pre, y_arm, y_against)
        paired = [who for who in respondents if None not in (arm.get(who), against.get(who))]
        y_pre, y_arm, y_against = (self._mean_over(paired, reading) for reading in readings)
        return Levels(y_pre, y_arm, y_against, len(paired))

    def rings(self, primary: str) -> Iterator[Ring]:
        """Only a perceived degree has them. It is taken without the respondents' own ties."""
        outcome = OUTCOMES.get(primary)
        outcome = outcome and OUTCOMES.get(outcome.confirmed_by or primary)
        talks = self._pre.talks(recent=False)
        if not (outcome and outcome.is_third_party and self._targets and talks is not None):
            return
        first = _neighbours(talks, self._targets)
        second = _neighbours(talks, first) - first
        each = [OUTCOMES[str(name)] for name in (outcome.name, outcome.stand_in, outcome.beside)]
        further = set(self._respondents) - first - second
        for distance, people in (("1", first), ("2", second), ("3+", further)):
            respondents = [who for who in self._respondents if who in people]
            perceived, exposed, true = (self._levels(one, respondents) for one in each)
            if perceived.d is not None:
                yield Ring(distance, outcome.name, perceived, exposed, true)

    def check(self) -> Check | None:
        if not self._targets:
            return self._check_of(self._pair) if self._pair else None
        targets = set(self._targets)

        def degree(wave: Snapshot) -> float | None:
            each = [wave.true_degree(target, recent=True) for target in self._targets]
            return each[0] if len(each) == 1 else mean([one for one in each if one is not None])

        new = self._arm.talks_since(self._pre.wave.step) if self._is_isolated else None
        # A newcomer has no talk to notice in the arm compared against.
        has_come = not self._against.respondents >= targets & self._arm.respondents
        exposed = (self._arm if has_come else self._against).exposed_to_recent_talk
        aware = {who for who, pair in exposed or () if targets.intersection(pair)}
        return Check(
            degree(self._arm),
            degree(self._against),
            None if new is None else sum(n for pair, n in new.items() if targets & set(pair)),
            len(self._respondents),
            None if exposed is None else len(aware.intersection(self._respondents)),
        )

    def _check_of(self, pair: Pair) -> Check:
        def count(talks: Mapping[Pair, int] | None) -> int | None:
            return None if talks is None else talks.get(pair, 0)

        arm, against = (wave.facts_met(pair) for wave in (self._arm, self._against))
        return Check(
            count(self._arm.talks(recent=True)),
            count(self._against.talks(recent=True)),
            count(self._arm.talks_since(self._pre.wave.step)) if self._is_isolated else None,
            len(self._respondents),
            None
            if arm is None or against is None
            else sum(arm.get(who) != against.get(who) for who in self._respondents),
        )

    def _mean_over(self, respondents: Sequence[str], reading: Reading) -> float | None:
        if not isinstance(reading, Mapping):
            return reading
        return over_respondents(self._arm.wave, {who: reading.get(who) for who in respondents})


def _neighbours(talks: Collection[Pair], people: Collection[str]) -> set[str]:
    return {name for pair in talks for name, other in (pair, pair[::-1]) if other in people}


def _mean_of(readings: Sequence[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    by_respondent = [one for one in readings if isinstance(one, Mapping)]
    if not by_respondent:
        return mean([one for one in readings if isinstance(one, int | float)])
    return {
        who: mean([found for one in by_respondent if (found := one.get(who)) is not None])
        for who in dict.fromkeys(who for one in by_respondent for who in one)
    }
