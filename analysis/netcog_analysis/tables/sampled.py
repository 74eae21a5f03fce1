"""The tables of a folder's sampled waves. No other table of answers includes those waves."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from netcog_analysis.base.formats import probabilities_path
from netcog_analysis.base.network import degrees, tie_graph
from netcog_analysis.base.table import Row, Table, renamed
from netcog_analysis.base.vocabulary import BRIDGE, CENTRALITY, COMMUNITY, SELF_POSITION
from netcog_analysis.data.probabilities import read_probabilities
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import FALSE_ALARM, LABELS, MISS
from netcog_analysis.measures.exposure import questions_and_truths
from netcog_analysis.measures.groups import community_ids
from netcog_analysis.measures.ranks import true_scores
from netcog_analysis.measures.sampled import people
from netcog_analysis.measures.sampled.ties import (
    SCOPES,
    TieAnswers,
    TieEvidence,
    design_of,
    pair_frame,
    scope_of,
)
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY
from netcog_analysis.stats.sample_estimates import SAMPLE_CAVEAT, Score, difference
from netcog_analysis.tables import columns, scored

SCORES, CONTROLS, PAIRS = "sampled_scores", "sampled_controls", "sampled_pairs"
_MEASURES = {
    "hit_rate": "the share of true ties called tied",
    "false_alarm_rate": "the share of other pairs called tied",
    "precision": "the share of yeses that are true",
    "accuracy": "the share of answers that are right",
    "density": "the share of pairs that are tied",
    "perceived_density": "the share called tied",
    "recall_minus_fpr": "hit rate less false-alarm rate",
    "mcc": "the correlation of answers with truth",
    "d_prime and criterion": "from the estimated counts, with 0.5 added to each. d_prime is "
    "undefined with no yeses or no noes",
    "auc": "for ties asked pair by pair",
    "coverage": "the share of pairs with a usable answer, where unsure counts as no",
    "sure_ and any of the above": "the same with the unsure answers dropped, if there are any",
    "ceiling_hit_rate": "the share of true ties that the respondent was exposed to",
    "recall_exposed and recall_unexposed": "the hit rate on those, and on the rest",
    ", ".join(LABELS[MISS]): "shares of the misses",
    ", ".join(LABELS[FALSE_ALARM]): "shares of the false alarms",
    "tau_b": "Kendall's, with true degree or betweenness",
    "ari": "the adjusted Rand index, with the Louvain communities of seed 42",
}
_SCOPE = {
    "pair_scope": "own: pairs that include the respondent. third_party: the rest, which are target "
    "(with a covered target), near (with a contact of the respondent) or far. all: every pair"
}
_KEY_COLUMNS = {
    **scored.QUESTION,
    **scored.TRUTH,
    **_SCOPE,
    "measure": ". ".join(f"{name}: {meaning}" for name, meaning in _MEASURES.items()),
}
_COMPARED = ("hit_rate", "false_alarm_rate", "recall_minus_fpr", "mcc", "auc", "tau_b", "ari")
_RANGES = dict.fromkeys(("recall_minus_fpr", "mcc", "tau_b", "ari"), (-1, 1)) | {"auc": (0, 1)}


class Key(NamedTuple):
    question_type: str
    truth_layer: str
    window_steps: int | None
    pair_scope: str | None
    measure: str


def scores_of(scorer: Scorer, wave: Wave) -> Iterator[tuple[Key, Score]]:
    """Score each question against its truth, and the interaction question against windows too."""
    folder = scorer.folder
    path, evidence = probabilities_path(folder.path, wave.id), folder.evidence(wave)
    probabilities = read_probabilities(path, wave.roster) if path.exists() else {}
    for asked in questions_and_truths(scorer, wave):
        question, truth = asked.question, asked.truth
        answers = TieAnswers(wave, question, truth.counts)
        has_unsure = wave.beliefs(question) != wave.beliefs(question, sure_only=True)
        sure = TieAnswers(wave, question, truth.counts, sure_only=True) if has_unsure else None
        known = TieEvidence(wave, asked, answers, evidence) if evidence else None
        for scope in SCOPES:
            scores = answers.scores(scope)
            if sure and scope in (OWN, THIRD_PARTY):
                scores |= renamed(sure.scores(scope), "sure_{}")
            if question in probabilities:
                scores["auc"] = answers.auc(scope, probabilities[question])
            if known and scope in (OWN, THIRD_PARTY):
                scores |= known.scores(scope)
            for measure, score in scores.items():
                yield Key(question, truth.layer, truth.window, scope, measure), score
    for truth in scorer.talk_truths(wave):
        graph = tie_graph(wave.roster, truth.counts)
        for question in filter(wave.answers_to, (CENTRALITY, BRIDGE, SELF_POSITION, COMMUNITY)):
            if question == COMMUNITY:
                measure, score = "ari", people.groups_ari(wave, community_ids(graph))
            elif question == SELF_POSITION:
                measure, score = "tau_b", people.own_position_tau(wave, degrees(graph))
            else:
                true = true_scores(graph, question)
                measure, score = "tau_b", people.ranking_tau(wave, question, true)
            yield Key(question, truth.layer, truth.window, None, measure), score


def _tests_against_chance(scorer: Scorer, wave: Wave) -> Iterator[tuple[Key, Row]]:
    for asked in questions_and_truths(scorer, wave):
        question, truth = asked.question, asked.truth
        if truth.counts:
            answers = TieAnswers(wave, question, truth.counts)
            tested = answers.relabelled_mcc(THIRD_PARTY, scorer.relabellings(wave).orders)
            key = Key(question, truth.layer, truth.window, THIRD_PARTY, "mcc")
            if not math.isnan(tested.value):
                yield key, {"qap_p": tested.p, "qap_smallest_p": tested.smallest_p}


def sampled_tables(scorer: Scorer) -> list[Table]:
    folder = scorer.folder
    rows: list[Row] = []
    compared: dict[str, dict[Key, Score]] = {}
    for wave in folder.sampled_waves:
        control, compared[wave.id] = folder.provenance[wave.id].control, {}
        tests = dict(_tests_against_chance(scorer, wave))
        for key, score in scores_of(scorer, wave):
            estimate = score.estimate(*_RANGES.get(key.measure.removeprefix("sure_"), ()))
            rows.append(
                {"wave_id": wave.id, "step": wave.step, "control": control, **key._asdict()}
                | {**scored.interval_cells("estimate", estimate), "n_answers": score.n_answers}
                | dict(tests.get(key, {}))
            )
            if key.measure in _COMPARED and key.pair_scope in (OWN, THIRD_PARTY, None):
                compared[wave.id][key] = score
    meanings = {
        **scored.WAVE,
        **_KEY_COLUMNS,
        **scored.interval_columns("estimate", "The weighted score"),
        "n_answers": "The sampled pairs that it rests on",
        "qap_p": "For third-party MCC: the share of relabellings of the truth that score as high. "
        "The interval is no such test, since respondents may all share one lucky guess",
        "qap_smallest_p": "The least that qap_p could have been",
    }
    about = f"The scores of sampled waves. {SAMPLE_CAVEAT}"
    return [Table(SCORES, about, meanings, rows), _controls(scorer, compared), _pairs(scorer)]


def _controls(scorer: Scorer, scores: Mapping[str, Mapping[Key, Score]]) -> Table:
    rows: list[Row] = []
    for control in scorer.folder.sampled_waves:
        record = scorer.folder.provenance[control.id]
        for key, score in scores.get(record.control_of or "", {}).items():
            if other := scores[control.id].get(key):
                rows.append(
                    {"wave_id": record.control_of, "step": control.step, "control": record.control}
                    | {**key._asdict(), "in_wave": score.value, "in_control": other.value}
                    | {**scored.interval_cells("difference", difference(other, score))}
                )
    meanings = {
        **columns.WAVE,
        "control": "The kind of control",
        **_KEY_COLUMNS,
        "in_wave": "The weighted score of the wave",
        "in_control": "That of its control",
        **scored.interval_columns("difference", "The wave less the control, on the same sample"),
    }
    return Table(CONTROLS, f"Sampled waves beside their controls. {SAMPLE_CAVEAT}", meanings, rows)


def _pairs(scorer: Scorer) -> Table:
    rows: list[Row] = []
    for wave in (wave for wave in scorer.folder.main_waves if wave.sample):
        design, weights = design_of(wave), pair_frame(wave).pair_weights
        for table, (name, draw) in zip(weights, design.draws.items(), strict=True):
            rows += (
                {
                    "wave_id": wave.id,
                    "step": wave.step,
                    "respondent": name,
                    "node_a": pair[0],
                    "node_b": pair[1],
                    "pair_scope": scope_of(design, name, pair),
                    "respondent_weight": design.weights[name],
                    "pair_weight": float(weight),
                }
                for pair in draw.pairs
                if (weight := table[draw.listed.index(pair[0]), draw.listed.index(pair[1])])
            )
    meanings = {
        **columns.WAVE,
        **scored.RESPONDENT,
        "node_a": "One of the pair",
        "node_b": "The other",
        **_SCOPE,
        "respondent_weight": "One over the chance that this respondent was drawn",
        "pair_weight": "One over the chance that this pair was drawn for them",
    }
    about = (
        "The pairs that are scored in each sampled wave. A pair's weight is the product of the "
        "two. An answer about a pair that is not here has no weight."
    )
    return Table(PAIRS, about, meanings, rows)
