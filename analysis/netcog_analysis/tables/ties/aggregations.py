"""Each wave's answers as whole networks: their aggregations, their biases and their GraphML."""

import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from netcog_analysis.base.numbers import sign_of
from netcog_analysis.base.results import Outputs, combine
from netcog_analysis.base.table import Row, Table, skip
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS
from netcog_analysis.data.css import css_of_wave
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.aggregations import aggregations, votes
from netcog_analysis.measures.attribution import Asked
from netcog_analysis.measures.exposure import exposed_ties
from netcog_analysis.measures.graphs import Edge, multigraph, write_graphml, xml_text
from netcog_analysis.measures.truths import Scoring, truths_of
from netcog_analysis.stats.nulls import Nulls, p_value
from netcog_analysis.tables.ties.cases import CASE_COLUMNS, keyed, tie_questions
from netcog_analysis.tables.ties.definitions import tie_table
from netcog_analysis.tables.ties.rows import aggregation_rows, bias_rows, distance_rows


def aggregation_tables(folder: SurveyFolder, scoring: Scoring) -> list[Table]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for question in tie_questions(folder, scoring):
        css = css_of_wave(question.wave, question.name)
        networks = aggregations(css)
        exposed = None
        if question.matching and (evidence := folder.evidence(question.wave)):
            asked = Asked(question.name, question.wave.step, question.matching)
            exposed = exposed_ties(css, asked, evidence).stand_ins
        for keys, truth in question.cases(css):
            biases, summary = bias_rows(css, truth, exposed)
            if scoring.permutations and sign_of(summary, "closure_bias_excess") == 1:
                nulls = Nulls(truth, scoring.permutations, scoring.seed)
                p = p_value(np.array(summary["closure_bias"]), nulls.rewired_closure_biases(css))
                summary = {**summary, "closure_bias_excess_p": float(p)}
            rows["aggregations"] += keyed(keys, aggregation_rows(css, networks, truth))
            rows["biases"] += keyed(keys, biases)
            rows["biases_summary"] += keyed(keys, [summary])
            rows["by_distance"] += keyed(keys, distance_rows(css, truth, exposed))
    names = ("aggregations", "biases", "biases_summary", "by_distance")
    return [tie_table(name, CASE_COLUMNS, rows[name]) for name in names]


def write_graphs(folder: SurveyFolder, scoring: Scoring) -> Outputs:
    """Write two multigraphs for each wave: its truths, and its answers with aggregations."""
    directory = folder.path / "graphs"
    graphs = {}
    for wave in folder.full_waves:
        kinds = {"truth": _true_edges(folder, wave, scoring), "perceived": _perceived_edges(wave)}
        for kind, edges in kinds.items():
            graphs[directory / f"{wave.id}_{kind}.graphml"] = multigraph(wave.roster, edges, False)
    earlier = [*directory.glob("*_truth.graphml"), *directory.glob("*_perceived.graphml")]
    return combine(
        [
            *(write_graphml(path, graph) for path, graph in graphs.items()),
            *(skip(path.name, "", [path]) for path in sorted(earlier) if path not in graphs),
        ]
    )


def _true_edges(folder: SurveyFolder, wave: Wave, scoring: Scoring) -> Iterator[Edge]:
    for truth in truths_of(folder, wave, scoring):
        window = {"window_steps": truth.window} if truth.window else {}
        for pair, count in sorted(truth.counts.items()):
            yield *pair, {"truth_layer": truth.layer, **window, "weight": count}


def _perceived_edges(wave: Wave) -> Iterator[Edge]:
    """An edge for each question and each pair that anyone calls tied."""
    for question in filter(wave.answers_to, ALL_TIE_QUESTIONS):
        css = css_of_wave(wave, question)
        networks, (yeses, answers) = aggregations(css), votes(css)
        for i, j in zip(*np.nonzero(np.triu(yeses)), strict=True):
            who = [css.perceivers[k] for k in np.flatnonzero(css.answers[:, i, j] == 1)]
            attributes: dict[str, str | int] = {
                "question_type": question,
                "weight": int(yeses[i, j]),
                "n_answers": int(answers[i, j]),
                "perceivers": xml_text(json.dumps(who, ensure_ascii=False)),
            }
            decided = {name: one[i, j] for name, one in networks.items() if not np.isnan(one[i, j])}
            members = {name: bool(is_tied) for name, is_tied in decided.items()}
            yield css.roster[i], css.roster[j], {**attributes, **members}
