"""Each control beside its wave, and the noise between two askings of the same questions."""

from collections import Counter
from collections.abc import Iterator

from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, CONTROLS, SELF_POSITION
from netcog_analysis.measures.attribution import NOT_RETRIEVED, Asked, label_wave
from netcog_analysis.measures.controls import (
    ALL_RELEVANT,
    Comparison,
    MainScore,
    control_comparisons,
    main_scores,
    retest_comparisons,
)
from netcog_analysis.measures.ranks import self_ratings
from netcog_analysis.measures.retest import agreement, noise
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, Sample, change
from netcog_analysis.tables import scored

_WAVE = {"wave_id": "The wave that is checked", "step": "The step of both waves"}
_SCORE = {
    **scored.QUESTION,
    "pair_scope": "For ties. own: pairs that include the respondent. third_party: the rest",
    **scored.TRUTH,
}
_MEASURES = (
    "mcc or balanced_accuracy for ties (MCC is undefined for all-no answers), tau_b for rankings, "
    "ari for groups"
)
_CONTROL_COLUMNS = {
    **_WAVE,
    "control_wave_id": "The control wave",
    "control": " ".join(f"{name}: {what}." for name, what in CONTROLS.items()),
    **_SCORE,
    "measure": f"{_MEASURES}, and tau_b over respondents for self-position",
    **scored.interval_columns("in_wave", "The score in the wave, where it is defined"),
    "in_wave_n": "Respondents behind it",
    **scored.interval_columns("in_control", "The score in the control, where it is defined"),
    "in_control_n": "Respondents behind it",
    **scored.interval_columns("difference", "Control minus wave, for respondents with both scores"),
    "n_paired": "Respondents with both scores",
    "n_unpaired": "Respondents of either wave who lack one",
    "n_not_retrieved": f"For {ALL_RELEVANT}: the wave's misses that are labelled {NOT_RETRIEVED}",
    "n_now_hit": "Those that got a yes in the control, as the label predicts",
    "n_still_missed": "Those that got a no again",
    "n_now_unanswered": "Those that got no usable answer",
}
_RETEST_COLUMNS = {
    **_WAVE,
    "retest_wave_id": "The wave that asked again",
    "control": "repeat or paraphrase",
    "same_state_hash": "1 if both waves record the same state of the town, 0 if they differ; "
    "empty if either records none",
    **_SCORE,
    "n_compared": "Answers that are usable in both waves: pairs for ties, pairs of names for "
    "rankings and groups, ratings for self-position",
    "flipped_share": "Share of them that changed: yes or no, which name is higher, together or "
    "apart, or the rating",
    "agreement_measure": "kappa (Cohen's, pooled) for ties, mean tau_b for rankings, mean ari for "
    "groups, weighted_kappa (quadratic) for self-position",
    "agreement": "That measure between the two waves: 0 is chance and 1 is the same answers",
    "measure": f"The score whose noise is given: {_MEASURES}, and the rating for self-position",
    "noise": "SD of the respondents' differences in that score, over the square root of 2",
    "mean_difference": "Their mean, retest minus wave",
    "n_paired": "Respondents with both scores",
    "n_unpaired": "Respondents of either wave who lack one",
}


def control_tables(scorer: Scorer) -> list[Table]:
    folder = scorer.folder
    return [
        Table(
            "scores_retest",
            "Test-retest noise: the same questions put twice to the town at one step. A change "
            "between waves that is no larger than this noise shows nothing.",
            _RETEST_COLUMNS,
            [row for one in retest_comparisons(folder) for row in _retest_rows(scorer, one)],
        ),
        Table(
            "scores_controls",
            "Each control beside its wave. Ties are scored against the truth that the question "
            f"asks about, and the rest against all conversations. {INTERVAL_CAVEAT}",
            _CONTROL_COLUMNS,
            [row for one in control_comparisons(folder) for row in _control_rows(scorer, one)],
        ),
    ]


def _paired_scores(
    scorer: Scorer, comparison: Comparison, instrument: str
) -> list[tuple[MainScore, MainScore]]:
    """Pair the two waves' main scores. Empty if either has no truth for the instrument."""
    each = (main_scores(scorer, wave, instrument) for wave in (comparison.wave, comparison.other))
    first, second = each
    return list(zip(first, second, strict=False))


def _leading(comparison: Comparison, instrument: str, n_paired: int) -> Row:
    asked = {*comparison.wave.answers_to(instrument), *comparison.other.answers_to(instrument)}
    return {
        "wave_id": comparison.wave.id,
        "step": comparison.wave.step,
        "control": comparison.kind,
        "question_type": instrument,
        "n_paired": n_paired,
        "n_unpaired": len(asked) - n_paired,
    }


def _score_cells(score: MainScore) -> Row:
    truth = score.truth
    return {"truth_layer": truth.layer, "window_steps": truth.window, "measure": score.measure}


def _control_rows(scorer: Scorer, comparison: Comparison) -> Iterator[Row]:
    for instrument in comparison.instruments(scorer.folder):
        for own, control in _paired_scores(scorer, comparison, instrument):
            both = [name for name in own.sample.observations if name in control.sample.observations]
            difference = change(_among(own.sample, both), _among(control.sample, both))
            lowest = 0 if own.measure == "balanced_accuracy" else -1
            yield {
                **_leading(comparison, instrument, len(both)),
                "control_wave_id": comparison.other.id,
                "pair_scope": own.scope,
                **_score_cells(own),
                **scored.interval_cells("in_wave", own.sample.estimate(lowest, 1)),
                "in_wave_n": len(own.sample.observations),
                **scored.interval_cells("in_control", control.sample.estimate(lowest, 1)),
                "in_control_n": len(control.sample.observations),
                **scored.interval_cells("difference", difference),
                **_fate_of_unretrieved(scorer, comparison, instrument, own),
            }


def _among(sample: Sample, names: list[str]) -> Sample:
    return Sample({name: sample.observations[name] for name in names}, sample.statistic)


def _fate_of_unretrieved(
    scorer: Scorer, comparison: Comparison, instrument: str, score: MainScore
) -> Row:
    wave, evidence = comparison.wave, scorer.folder.evidence(comparison.wave)
    if comparison.kind != ALL_RELEVANT or score.scope is None:
        return {}
    if evidence is None or evidence.memories is None:
        return {}
    again = comparison.other.beliefs(instrument)
    answers = Counter(
        again.get(one.respondent, {}).get(one.pair)
        for one in label_wave(wave, Asked(instrument, wave.step, score.truth), evidence)
        if one.label == NOT_RETRIEVED and one.is_in(score.scope)
    )
    return {
        "n_not_retrieved": answers.total(),
        "n_now_hit": answers[True],
        "n_still_missed": answers[False],
        "n_now_unanswered": answers[None],
    }


def _retest_rows(scorer: Scorer, comparison: Comparison) -> Iterator[Row]:
    waves = first, second = comparison.wave, comparison.other
    hashes = [scorer.folder.provenance[wave.id].record.get("state_hash") for wave in waves]
    for instrument in comparison.instruments(scorer.folder):
        paired = _paired_scores(scorer, comparison, instrument)
        for scope in (OWN, THIRD_PARTY) if instrument in ALL_TIE_QUESTIONS else (None,):
            noises = [
                (_score_cells(one), noise(one.by_respondent, other.by_respondent))
                for one, other in paired
                if one.scope == scope and one.by_respondent and other.by_respondent
            ]
            if instrument == SELF_POSITION:
                noises = [({"measure": "rating"}, noise(self_ratings(first), self_ratings(second)))]
            agreed = agreement(first, second, instrument, scope)._asdict()
            # Without a truth there are no scores, but the answers can still be compared.
            for cells, (spread, shift, n) in noises or [({}, (None, None, 0))]:
                yield {
                    **_leading(comparison, instrument, n),
                    "retest_wave_id": second.id,
                    "same_state_hash": int(hashes[0] == hashes[1]) if all(hashes) else None,
                    "pair_scope": scope,
                    **agreed,
                    **cells,
                    "noise": spread,
                    "mean_difference": shift,
                }
