"""What an address asks to see. What it leaves out gets a default; what is unknown, a 404."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from netcog.viewing import catalog
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.query import NotFoundError, Query
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, INTERACTION_TIE, SELF_POSITION
from netcog_analysis.data.css import tie_matrix
from netcog_analysis.data.sample_design import SampleDesign
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.alignment import align
from netcog_analysis.measures.pairing import asked_by_all, prominence
from netcog_analysis.measures.scorer import usable_answers
from netcog_analysis.measures.truths import Truth, windowed_truth
from netcog_analysis.stats.confusion import confusion

EVERYONE = "everyone"
_WINDOW = re.compile(r"window-([1-9][0-9]{0,8})")


@dataclass(frozen=True)
class Side:
    """One wave's answers to one question, and the truth that they are held to."""

    wave: Wave
    question: str
    respondent: str | None
    """None for everyone's consensus."""
    truth: Truth | None
    shown: tuple[str, ...]
    """Who is drawn: everyone, or those whom a sample asked about. Sorted."""


@dataclass(frozen=True)
class Choice:
    main: Side
    compared: Side | None
    pair: Pair | None
    notes: list[str]
    """Where this is not what the address asked for."""

    @property
    def sides(self) -> list[Side]:
        """The earlier first."""
        return sorted(filter(None, (self.main, self.compared)), key=lambda side: side.wave.step)


def choice_of(study: ScoredFolder, query: Query) -> Choice:
    if not study.waves:
        raise NetcogError(
            f"No wave of '{study.entry.name}' has answers to a built-in instrument about talk or "
            "bonds, and this page shows only those. Answers about follows and replies are scored "
            "in the run's report. In a town, take a wave with the usual instruments."
        )
    typed, question = query.get("respondent"), query.get("question")
    name = catalog.agent_of(study.roster, typed) if typed and typed != EVERYONE else None
    wave = _wave(study, query.get("wave")) or _default_wave(
        study, question, name, query.get("step") or ""
    )
    other = _wave(study, query.get("compare"))
    question = _question([wave, other] if other else [wave], question)
    truth = _truth(study, wave, question, query.get("truth"))
    samples = {one: one.sample for one in (wave, other) if one and one.sample}
    notes = []
    if samples and not all(name in sample.draws for sample in samples.values()):
        lack = (
            f"{name} is not among the sample's respondents" if name else "A sample has no consensus"
        )
        name = _respondent_of_samples(samples, question)
        notes += [f"{lack}, so {name} is shown."] * bool(typed)
    elif not typed:
        name = _most_telling_respondent(study, wave, question, truth)
    listed = {one for sample in samples.values() for one in _listed(sample, question, name)}
    shown, compared = tuple(sorted(listed or study.roster)), None
    if other:
        other_truth = _truth(study, other, question, query.get("truth"))
        compared = Side(other, question, name, other_truth, shown)
    main = Side(wave, question, name, truth, shown)
    return Choice(main, compared, _pair(study, query.getlist("pair")), notes)


def truth_key(truth: Truth) -> str:
    return f"window-{truth.window}" if truth.window else truth.layer


def truths_for(study: ScoredFolder, wave: Wave, question: str) -> list[Truth]:
    is_tie = question in ALL_TIE_QUESTIONS
    return study.scorer.truths(wave) if is_tie else study.scorer.talk_truths(wave)


def asked_truth(study: ScoredFolder, wave: Wave, question: str) -> Truth | None:
    if question in ALL_TIE_QUESTIONS:
        return study.scorer.matching_truth(wave, question)
    return next(iter(study.scorer.talk_truths(wave)), None)


def _unknown(problem: str, typed: str, choices: Sequence[str]) -> NotFoundError:
    offer = f" Choose from: {', '.join(choices)}." if choices else ""
    return NotFoundError(f"{problem} '{typed}'.{did_you_mean(typed, choices)}{offer}")


def _wave(study: ScoredFolder, typed: str | None) -> Wave | None:
    by_id = {wave.id: wave for wave in study.waves}
    if typed and typed not in by_id:
        is_unscored = typed in study.folder.wave_ids
        problem = "Nothing can be scored in the wave" if is_unscored else "There is no wave"
        raise _unknown(problem, typed, list(by_id))
    return by_id.get(typed or "")


def _default_wave(study: ScoredFolder, question: str | None, name: str | None, step: str) -> Wave:
    """The wave nearest to `step`, or else the one before the shock, or else the latest."""
    if question and question not in (known := _asked_by_any(study.waves)):
        raise _unknown("No wave asked the question", question, known)
    before_shock = align(study.folder).pre

    def merit(wave: Wave) -> tuple[object, ...]:
        asked = asked_by_all([wave], [question]) if question else asked_by_all([wave])
        return (
            bool(asked),
            any(name in wave.answers_to(one) for one in asked),
            wave in study.folder.main_waves,
            -abs(wave.step - int(step)) if step.isdecimal() and len(step) < 16 else 0,
            wave is before_shock,
            wave.step,
            prominence(study.folder, wave),
        )

    return max(study.waves, key=merit)


def _asked_by_any(waves: Sequence[Wave]) -> list[str]:
    return list(dict.fromkeys(one for wave in waves for one in asked_by_all([wave])))


def _question(waves: Sequence[Wave], typed: str | None) -> str:
    for wave in waves:
        if typed and typed not in (asked := asked_by_all([wave])):
            raise _unknown(f"The wave '{wave.id}' did not ask", typed, asked)
    if not (shared := asked_by_all(waves)):
        raise NotFoundError(f"The waves '{waves[0].id}' and '{waves[-1].id}' share no question.")
    return typed or (INTERACTION_TIE if INTERACTION_TIE in shared else shared[0])


def _truth(study: ScoredFolder, wave: Wave, question: str, typed: str | None) -> Truth | None:
    offered = {truth_key(one): one for one in truths_for(study, wave, question)}
    if not typed:
        return asked_truth(study, wave, question) or next(iter(offered.values()), None)
    if typed in offered:
        return offered[typed]
    window = _WINDOW.fullmatch(typed)
    if window and wave.edges and (truth := windowed_truth(study.folder, wave, int(window[1]))):
        return truth
    raise _unknown(f"For this question, the wave '{wave.id}' has no truth", typed, list(offered))


def _most_telling_respondent(
    study: ScoredFolder, wave: Wave, question: str, truth: Truth | None
) -> str:
    """For ties, someone with plenty of hits, misses and false alarms alike."""
    if question not in ALL_TIE_QUESTIONS or truth is None:
        answers = usable_answers(wave, question)
        return max(answers, key=lambda name: len(answers[name]))
    css = study.css(wave, question)
    counts = confusion(css, tie_matrix(css.roster, truth.counts))
    variety = (counts.tp + 1) * (counts.fn + 1) * (np.minimum(counts.fp, 2) + 1)
    return css.perceivers[int(variety.argmax())]


def _respondent_of_samples(samples: Mapping[Wave, SampleDesign], question: str) -> str:
    """Choose a respondent, since a sample has no consensus. For ties, the one who names most."""
    shared = set.intersection(*(set(sample.draws) for sample in samples.values()))
    if not shared:
        ids = " and ".join(wave.id for wave in samples)
        raise NotFoundError(f"The samples of the waves {ids} share no respondent.")
    beliefs = next(iter(samples)).beliefs(question) if question in ALL_TIE_QUESTIONS else {}
    return max(sorted(shared), key=lambda name: sum(beliefs.get(name, {}).values()))


def _listed(sample: SampleDesign, question: str, respondent: str | None) -> Sequence[str]:
    if question == SELF_POSITION:
        return list(sample.draws)
    draw = sample.draws[respondent or ""]
    return draw.listed if question in ALL_TIE_QUESTIONS else draw.people


def _pair(study: ScoredFolder, typed: Sequence[str]) -> Pair | None:
    names = [catalog.agent_of(study.roster, one) for one in typed if one]
    if names and not len(names) == len(set(names)) == 2:
        raise NotFoundError("A pair is two different people. Give it as pair=NAME&pair=NAME.")
    return pair_of(*names) if names else None
