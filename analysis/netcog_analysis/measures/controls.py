"""Which waves are compared with which, and each instrument's main scores in one of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from netcog_analysis.base.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    COMMUNITY,
    KNOWN_ANSWER_MINDS,
    RECENT_TIE,
    SELF_POSITION,
)
from netcog_analysis.data.css import css_of_wave
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.pairing import asked_by_all, prominence
from netcog_analysis.measures.scorer import Scorer, self_position_sample
from netcog_analysis.measures.truths import Truth
from netcog_analysis.measures.wave_ties import tie_scores
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY
from netcog_analysis.stats.uncertainty import Sample, mean_of

REPEAT, PARAPHRASE, ALL_RELEVANT = "repeat", "paraphrase", "all-relevant"
_NAMES_ONLY = "names-only"
_CONTROL_SWITCHES = ("memories", "all_relevant", "renamed", "paraphrase")


@dataclass(frozen=True)
class Comparison:
    """Two waves of one step. `kind` says how `other` differs, as one of `vocabulary.CONTROLS`."""

    wave: Wave
    other: Wave
    kind: str

    def instruments(self, folder: SurveyFolder) -> list[str]:
        """List the instruments that both waves asked. Recent talk also needs equal windows."""
        waves = (self.wave, self.other)
        windows = {folder.provenance[wave.id].window_steps for wave in waves}
        return [
            name
            for name in ALL_INSTRUMENT_LABELS
            if all(wave.answers_to(name) for wave in waves)
            and (name != RECENT_TIE or len(windows) == 1)
        ]


def control_comparisons(folder: SurveyFolder) -> list[Comparison]:
    return [
        Comparison(wave, control, kind)
        for control in folder.full_waves
        if (kind := folder.provenance[control.id].control) and (wave := _wave_of(folder, control))
    ]


def retest_comparisons(folder: SurveyFolder) -> list[Comparison]:
    """Repeats and paraphrases, and any two ordinary waves that were taken alike."""

    def conditions(wave: Wave) -> object:
        record = folder.provenance[wave.id]
        return wave.step, record.mind, record.options

    alike = [
        Comparison(one, other, REPEAT)
        for one, other in combinations(_ordinary(folder), 2)
        if conditions(one) == conditions(other)
    ]
    declared = [one for one in control_comparisons(folder) if one.kind in (REPEAT, PARAPHRASE)]
    return sorted(alike + declared, key=lambda one: one.wave.step)


def control_notes(folder: SurveyFolder) -> list[str]:
    notes = []
    for wave in folder.full_waves:
        record = folder.provenance[wave.id]
        if record.control and _wave_of(folder, wave) is None:
            wanted = f"wave {record.control_of}" if record.control_of else "ordinary wave"
            notes.append(
                f"Wave {wave.id} is a control ({record.control}), but there is no {wanted} at "
                f"step {wave.step} to compare it with."
            )
    for one in control_comparisons(folder):
        if others := _other_differences(folder, one.other, one.wave):
            notes.append(
                f"The control {one.other.id} is compared with wave {one.wave.id}, but they also "
                f"differ in {', '.join(others)}, so the control's own effect is not known."
            )
    for one in (*control_comparisons(folder), *retest_comparisons(folder)):
        asked = all(wave.answers_to(RECENT_TIE) for wave in (one.wave, one.other))
        if asked and RECENT_TIE not in one.instruments(folder):
            notes.append(
                f"Waves {one.wave.id} and {one.other.id} named different windows, so their "
                f"answers to {RECENT_TIE} are not compared."
            )
    return notes


@dataclass(frozen=True)
class MainScore:
    measure: str
    scope: str | None
    truth: Truth
    sample: Sample
    by_respondent: Mapping[str, float | None] | None = None
    """None for self-position, whose one score is made of everyone's ratings."""


def main_scores(scorer: Scorer, wave: Wave, instrument: str) -> Iterator[MainScore]:
    """Score ties against their matching truth, and other answers against all conversations."""
    if instrument in ALL_TIE_QUESTIONS:
        if truth := scorer.matching_truth(wave, instrument):
            css = css_of_wave(wave, instrument)
            for scope in (OWN, THIRD_PARTY):
                for measure in ("mcc", "balanced_accuracy"):
                    each = tie_scores(css, truth, scope, measure)
                    yield MainScore(measure, scope, truth, mean_of(each), each)
        return
    for truth in scorer.talk_truths(wave)[:1]:
        if instrument == SELF_POSITION:
            yield MainScore("tau_b", None, truth, self_position_sample(wave, truth))
            continue
        measure, tested = (
            ("ari", scorer.group_scores(wave, truth))
            if instrument == COMMUNITY
            else ("tau_b", scorer.rank_scores(wave, truth, instrument))
        )
        each = {name: score.value if score else None for name, score in tested.items()}
        yield MainScore(measure, None, truth, mean_of(each), each)


def _ordinary(folder: SurveyFolder) -> list[Wave]:
    return [wave for wave in folder.full_waves if folder.provenance[wave.id].control is None]


def _wave_of(folder: SurveyFolder, control: Wave) -> Wave | None:
    """Find a control's wave: the one that it names, or else the most similar ordinary wave."""

    def likeness(wave: Wave) -> tuple[object, ...]:
        others = _other_differences(folder, control, wave)
        shares_a_question = bool(asked_by_all([control, wave]))
        return shares_a_question, "mind" not in others, -len(others), prominence(folder, wave)

    named = folder.provenance[control.id].control_of
    candidates = (
        [wave for wave in folder.full_waves if wave.id == named] if named else _ordinary(folder)
    )
    same_step = (one for one in candidates if one.step == control.step and one != control)
    return max(same_step, key=likeness, default=None)


def _other_differences(folder: SurveyFolder, control: Wave, wave: Wave) -> list[str]:
    """List the unintended differences between a wave and a control that was taken by hand."""
    ours, theirs = folder.provenance[control.id], folder.provenance[wave.id]
    if ours.control_of:
        return []
    if ours.control == _NAMES_ONLY and ours.options:
        ours = replace(ours, record={"options": {**ours.options, "biography": True}})
    options = [name for name in ours.options_unlike(theirs) if name not in _CONTROL_SWITCHES]
    is_same_mind = ours.mind in (None, theirs.mind, *KNOWN_ANSWER_MINDS) or theirs.mind is None
    return options if is_same_mind else ["mind", *options]
