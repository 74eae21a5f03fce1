"""Answers about the directed ties that systems make, such as who follows whom."""

from collections.abc import Iterator

import numpy as np

from netcog_analysis.base.pairs import pair_of
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.css import Floats, css_of_wave, tie_matrix
from netcog_analysis.data.evidence import SystemLayer
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY, confusion, defined
from netcog_analysis.stats.uncertainty import Estimate, pooled
from netcog_analysis.tables import scored

_SCOPES = (OWN, THIRD_PARTY)
_RATES = {
    "hit_rate": "The share of true ties that got a yes",
    "false_alarm_rate": "The share of untied pairs that got a yes",
}


def system_ties_table(folder: SurveyFolder) -> Table:
    rows: list[Row] = []
    for wave in folder.waves:
        start: Row = {"wave_id": wave.id, "step": wave.step}
        for question in wave.question_types:
            if (layer := folder.system_layer(wave, question)) is not None:
                found = (_of_a_sample if wave.sample else _of_all_pairs)(wave, question, layer)
                about = {"control": folder.provenance[wave.id].control, "question_type": question}
                rows += ({**start, **about, **row} for row in found)
    columns = {**scored.WAVE, **scored.QUESTION, **scored.SCOPE}
    for name, meaning in _RATES.items():
        columns |= scored.interval_columns(name, meaning)
    return Table(
        "scores_system_ties",
        "Answers about the ties that systems make, pooled over respondents. In a full wave a "
        "tie's direction must be right. In a sampled wave the scores are weighted, and a tie in "
        "either direction counts.",
        {
            **columns,
            "mcc": "Matthews correlation",
            "exposed_share": "In a full wave, the share of true ties that the respondents were "
            "shown. It is the hit rate of the exposed control",
        },
        rows,
    )


def _of_all_pairs(wave: Wave, question: str, layer: SystemLayer) -> Iterator[Row]:
    css = css_of_wave(wave, question, is_directed=True)
    truth = tie_matrix(css.roster, layer, is_one_way=True)
    pairs = [(css.roster[one], css.roster[other]) for one, other in zip(*css.pairs, strict=True)]
    shown = [[who in layer.get(pair, ()) for pair in pairs] for who in css.perceivers]
    exposed = css.with_answers(np.array(shown))

    def rate(yes: Floats, no: Floats) -> Estimate:
        each = zip(yes.tolist(), (yes + no).tolist(), strict=True)
        return pooled(dict(zip(css.perceivers, each, strict=True))).estimate(0, 1)

    for scope in _SCOPES:
        counts = confusion(css, truth, scope)
        yield {
            "pair_scope": scope,
            **scored.interval_cells("hit_rate", rate(counts.tp, counts.fn)),
            **scored.interval_cells("false_alarm_rate", rate(counts.fp, counts.tn)),
            "mcc": defined(counts.pooled().mcc),
            "exposed_share": defined(confusion(exposed, truth, scope).pooled().hit_rate),
        }


def _of_a_sample(wave: Wave, question: str, layer: SystemLayer) -> Iterator[Row]:
    answers = TieAnswers(wave, question, {pair_of(*tie) for tie in layer})
    for scope in _SCOPES:
        scores = answers.scores(scope)
        row: Row = {"pair_scope": scope, "mcc": scores["mcc"].value}
        for name in _RATES:
            row = {**row, **scored.interval_cells(name, scores[name].estimate(0, 1))}
        yield row
