"""The reference study's six `shock_aligned_*.csv` tables."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from netcog_analysis.base.table import PLACES, Cell, Columns, Row, Table, pick, renamed
from netcog_analysis.base.vocabulary import (
    ANY_TIE,
    CONSTRUCTS,
    GROUP_TIE,
    INTERACTION_TIE,
    LAYER_LABELS,
    REFERENCE_LAYER,
    SCOPES,
    SOCIAL_TIE,
)
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.alignment import STATUS_REASONS, Alignment
from netcog_analysis.tables import columns
from netcog_analysis.tables.reference import wave_measures
from netcog_analysis.tables.reference.network_summary import SUMMARY_COLUMNS, graph_cells

Measure = Callable[[Wave], Row]

ALIGNMENT_COLUMNS = {
    "survey_dir": "The run's name",
    "treatment_type": "The kind of shock",
    "target_agent": "The agent of the run's first isolation or removal",
    "shock_step": "The step of that shock",
    "alignment_status": f"ok, or what is lacking: {', '.join(STATUS_REASONS)}",
    "pre_wave": "The wave compared, of the last surveyed step at or before the shock",
    "pre_step": "Its step",
    "post_wave": "The wave compared, of the first surveyed step after the shock",
    "post_step": "Its step",
}
_PHASE = {"phase": "pre, post, or delta (post minus pre, for numbers)", **columns.WAVE}
_PHASE_WORDS = {"pre": "Before", "post": "After", "delta": "After minus before"}
_SUMMARY_QUESTIONS = {
    "union": ANY_TIE,
    "interaction": INTERACTION_TIE,
    "social": SOCIAL_TIE,
    "group": GROUP_TIE,
}


def audit_tables(alignment: Alignment) -> list[Table]:
    folder = alignment.folder
    return [
        _by_truth(alignment),
        _by_construct(alignment),
        _table(
            alignment,
            "centrality_self_position",
            "Centrality rankings and self-ratings against the order by degree. Equal degrees and "
            "equal self-ratings are ordered by name. Failed answers that were filled in with a "
            "default are scored, as in the reference study; empty ones are not.",
            {**_PHASE, **wave_measures.CENTRALITY_COLUMNS},
            _stacked(alignment, wave_measures.centrality_cells),
        ),
        _table(
            alignment,
            "retrieval_quality",
            "Failed answers, and what the questions drew from memory.",
            {**_PHASE, **wave_measures.QUALITY_COLUMNS},
            _stacked(alignment, partial(wave_measures.quality_cells, folder)),
        ),
        _graph_diagnostics(alignment),
        _summary(alignment),
    ]


def alignment_cells(alignment: Alignment) -> Row:
    shock, pre, post = alignment.shock, alignment.pre, alignment.post
    return {
        "survey_dir": alignment.folder.run_name,
        "treatment_type": shock.treatment if shock else None,
        "target_agent": shock.target if shock else None,
        "shock_step": shock.step if shock else None,
        "alignment_status": alignment.status,
        "pre_wave": pre.id if pre else None,
        "pre_step": pre.step if pre else None,
        "post_wave": post.id if post else None,
        "post_step": post.step if post else None,
    }


def _by_truth(alignment: Alignment) -> Table:
    return _table(
        alignment,
        "micro_tie_by_truth",
        f"Answers on any connection ({ANY_TIE}), pooled over respondents, for each truth layer.",
        {**columns.TRUTH_LAYER, **_side_by_side_columns(columns.TIE_SCORE)},
        [_tie_row(alignment, ANY_TIE, layer) for layer in _layers(alignment)],
    )


def _by_construct(alignment: Alignment) -> Table:
    return _table(
        alignment,
        "micro_tie_by_construct",
        "The three narrower tie questions, pooled over respondents, for each truth layer.",
        {
            **columns.CONSTRUCT,
            **columns.TRUTH_LAYER,
            "is_natural_match": "1 if this is the layer that the question asks about",
            **_side_by_side_columns(columns.CONSTRUCT_SCORE),
        },
        [_tie_row(alignment, *pair) for pair in product(CONSTRUCTS, _layers(alignment))],
    )


def _graph_diagnostics(alignment: Alignment) -> Table:
    target = alignment.shock.target if alignment.shock else ""
    rows: list[Row] = []
    for scope, excluded in product(SCOPES, (False, True)):
        view: Row = {
            "graph_scope": scope.name,
            "edge_count_field": scope.count_column,
            "analysis_view": (
                "analysis_time_target_excluded" if excluded else "observed_target_included"
            ),
            "analysis_time_target_excluded": int(excluded),
            "target_excluded_agent": target if excluded else None,
        }
        measure = partial(
            wave_measures.target_graph_cells, scope=scope, target=target, without_target=excluded
        )
        rows += [{**row, **view} for row in _stacked(alignment, measure)]
    return _table(
        alignment,
        "broker_graph_diagnostics",
        "The true graph as it was, and as it would be without the shocked agent. The agent is "
        "taken out only in this table: in the town they stay, unless they were removed.",
        {
            **_PHASE,
            "graph_scope": "All conversations (cumulative) or the last 8 hours (recent_8h)",
            "edge_count_field": "The column of the edge file that gives the ties",
            "analysis_view": "Whether the shocked agent is in the graph",
            "analysis_time_target_excluded": "1 if the shocked agent is taken out",
            "target_excluded_agent": "The agent who is taken out",
            **wave_measures.GRAPH_COLUMNS,
        },
        rows,
    )


def _summary(alignment: Alignment) -> Table:
    folder = alignment.folder
    graph = pick(
        SUMMARY_COLUMNS,
        *("n_edges_cumulative", "density_cumulative", "mean_degree_cumulative"),
        *("max_degree", "max_betweenness", "hub_eq_broker"),
    )
    rates = _side_by_side_columns(
        pick(columns.RATES, "precision", "recall", "fpr", "pair_accuracy")
    )
    others = pick(
        {**wave_measures.CENTRALITY_COLUMNS, **wave_measures.QUALITY_COLUMNS},
        *("centrality_top1_hit_rate", "centrality_top3_hit_rate"),
        *("self_position_mean_abs_rank_error", "micro_tie_fail_safe_rate"),
        *("zero_return_rate", "micro_query_target_mention_rate"),
        *(f"{construct}_fail_safe_rate" for construct in CONSTRUCTS),
    )
    meanings = _side_by_side_columns(graph)
    for leader, phase in product(("hub", "broker"), ("pre", "post")):
        meanings[f"{phase}_{leader}"] = f"{_PHASE_WORDS[phase]}. {columns.LEADERS[leader]}"
    row = _side_by_side(alignment, partial(_whole_wave_cells, folder))
    for prefix, question in _SUMMARY_QUESTIONS.items():
        layer = REFERENCE_LAYER[question]
        for name, meaning in rates.items():
            meanings[f"{prefix}_{name}"] = f"{question} against {layer}. {meaning}"
        row |= renamed(_tie_row(alignment, question, layer), prefix + "_{}")
    return _table(
        alignment,
        "prepost_summary",
        "The main figures of the other shock_aligned tables, in one row.",
        {**meanings, **_side_by_side_columns(others)},
        [row],
    )


def _whole_wave_cells(folder: SurveyFolder, wave: Wave) -> Row:
    return {
        **(graph_cells(wave.edges) if wave.edges else {}),
        **wave_measures.centrality_cells(wave),
        **wave_measures.quality_cells(folder, wave),
    }


def _table(
    alignment: Alignment, name: str, about: str, meanings: Columns, rows: Sequence[Row]
) -> Table:
    """Build a shock table. With nothing to compare, it has one row whose status says why."""
    leading = alignment_cells(alignment)
    return Table(
        f"shock_aligned_{name}",
        f"Before and after the run's first shock. {about}",
        {**ALIGNMENT_COLUMNS, **meanings},
        [{**row, **leading} for row in rows or [{}]],
    )


def _layers(alignment: Alignment) -> list[str]:
    waves = [wave for wave in (alignment.pre, alignment.post) if wave]
    found = {name for wave in waves for name in alignment.folder.layers(wave)}
    return [name for name in LAYER_LABELS if name in found]


def _tie_row(alignment: Alignment, question: str, layer: str) -> Row:
    measure = partial(
        wave_measures.tie_cells, alignment.folder, question=question, layer_name=layer
    )
    return {
        "construct": question,
        "truth_layer": layer,
        "is_natural_match": int(REFERENCE_LAYER[question] == layer),
        **_side_by_side(alignment, measure),
    }


def _phases(alignment: Alignment, measure: Measure) -> dict[str, Row]:
    waves = {"pre": alignment.pre, "post": alignment.post}
    phases: dict[str, Row] = {
        phase: {**measure(wave), "wave_id": wave.id, "step": wave.step}
        for phase, wave in waves.items()
        if wave
    }
    if len(phases) == len(waves):
        pre, post = phases["pre"], phases["post"]
        phases["delta"] = {
            name: _minus(post.get(name), pre[name]) for name in pre if name != "step"
        }
    return phases


def _stacked(alignment: Alignment, measure: Measure) -> list[Row]:
    return [{**cells, "phase": phase} for phase, cells in _phases(alignment, measure).items()]


def _side_by_side(alignment: Alignment, measure: Measure) -> dict[str, Cell]:
    phases = _phases(alignment, measure).items()
    return {f"{phase}_{name}": cell for phase, cells in phases for name, cell in cells.items()}


def _side_by_side_columns(meanings: Columns) -> dict[str, str]:
    return {
        f"{phase}_{name}": f"{words}. {meaning}"
        for name, meaning in meanings.items()
        for phase, words in _PHASE_WORDS.items()
    }


def _minus(post: Cell, pre: Cell) -> Cell:
    """The difference of the two numbers as they are written, so that a row adds up."""
    if isinstance(post, int | float) and isinstance(pre, int | float):
        return round(post, PLACES) - round(pre, PLACES)
    return None
