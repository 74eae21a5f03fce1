"""`shock_aligned_evidence_note.md`: the shock audit in words."""

from collections.abc import Callable, Mapping, Sequence

from netcog_analysis.base.markdown import bullets, document, escape, markdown_table
from netcog_analysis.base.table import Cell, Row
from netcog_analysis.base.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_LAYER_LABELS,
    ALL_TIE_QUESTIONS,
    ANY_TIE,
    BRIDGE,
    CENTRALITY,
    INSTRUMENT_LABELS,
    INTERACTION_TIE,
    LAYER_LABELS,
    RECENT_TIE,
    SELF_POSITION,
    TIE_QUESTIONS,
    instrument_label,
)
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import act_history, duration, minds_statement, shock_history
from netcog_analysis.data.shocks import Shock
from netcog_analysis.data.spread_rows import REMOVE
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.accuracy import ACCURACY_HEADING, ACCURACY_MEANING, accuracy
from netcog_analysis.measures.alignment import STATUS_REASONS, Alignment, Contrast
from netcog_analysis.measures.changes import (
    APART,
    DEGREE,
    NAMED_WINDOW_DEGREE,
    TARGET_MEANING,
    TRUTH,
    WINDOW_CONVERSATIONS,
    WINDOW_DEGREE,
    Change,
)
from netcog_analysis.measures.sampled.wording import interval_caveat
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY
from netcog_analysis.stats.uncertainty import Estimate, mean
from netcog_analysis.tables.reference import wave_measures
from netcog_analysis.tables.reference.network_summary import graph_cells
from netcog_analysis.tables.scoring_systems import REFERENCE_SCORING

NOTE_NAME = "shock_aligned_evidence_note.md"

_UNDEFINED = "n/a"
_TARGET_LABELS = {
    DEGREE: "Degree",
    WINDOW_DEGREE: "Degree within the window",
    NAMED_WINDOW_DEGREE: "Degree within the named window",
    WINDOW_CONVERSATIONS: "Conversations within the window",
    CENTRALITY: "Centrality rank (1 is top)",
    BRIDGE: "Bridge rank (1 is top)",
    SELF_POSITION: "Own position (5 is most connected)",
}
_SCOPE_LABELS = {ALL: "", OWN: ", by own ties", THIRD_PARTY: ", among third parties"}
_SCORE_LABELS = {"recall_minus_fpr": "recall minus FPR", "tau_b": "tau-b", "ari": "ARI"}
_NETWORK_LABELS = {
    "n_edges_cumulative": "Ties",
    "density_cumulative": "Density",
    "hub": "Hub",
    "max_degree": "The hub's degree",
    "broker": "Broker",
    "max_betweenness": "The broker's betweenness",
    "cumulative_component_count": "Components",
}
_RANK_AND_RETRIEVAL_LABELS = {
    "centrality_top1_hit_rate": "Share who rank the best-connected agent first",
    "centrality_top3_hit_rate": "Share who rank that agent in the first three",
    "self_position_mean_abs_rank_error": "Mean rank error of the self-ratings",
    "zero_return_rate": "Share of retrievals that return nothing",
    "micro_query_target_mention_rate": "Share of retrieved memories that name the person asked of",
}
_ONE_RUN = (
    "One run cannot show that the shock caused a change: whoever is picked for being highest "
    "tends to fall anyway. Compare with a fork that had no shock, as figure 4 does when it is "
    "given both, and repeat over seeds."
)


def evidence_note(
    alignment: Alignment,
    instruments: Sequence[Change],
    target: Sequence[Change],
    limits: Sequence[str],
) -> str:
    folder, contrast = alignment.folder, alignment.contrast
    if contrast:
        body = _contrast_sections(contrast, instruments, target)
        limits = [_ONE_RUN, *limits]
    else:
        body = [f"Nothing is compared across a shock, because {STATUS_REASONS[alignment.status]}."]
        body += _wave_sections(folder)
    minds = minds_statement([folder], with_controls=False)
    return document(
        f"# Evidence note: {escape(folder.run_name)}",
        escape(minds or "The folder does not record which mind answered."),
        escape(_shock_statement(alignment.shock)) if alignment.shock else "",
        _later_shocks(folder),
        escape(" ".join(act_history(act for act in folder.acts if act.act != REMOVE))),
        *body,
        "## Limits",
        bullets([interval_caveat([folder]), *limits]),
    )


def _shock_statement(shock: Shock) -> str:
    if shock.is_removal:
        return f"{shock_history([shock])[0]} The others were still asked about them."
    reasons = {
        "degree": ", for having the most ties",
        "betweenness": ", for having the highest betweenness",
        "manual": ", by name",
    }
    effect = (
        "could start no conversation, but could be drawn into one"
        if shock.initiate_only
        else "could neither start nor join a conversation"
    )
    rivals = [name for name in shock.tied_candidates if name != shock.target]
    reason = reasons.get(shock.criterion or "", "")
    return (
        f"At step {shock.step}, {shock.target} was isolated{reason} "
        f"({shock.treatment}), and from then on {effect}."
        + (f" The top score was shared with {', '.join(rivals)}." if rivals else "")
    )


def _later_shocks(folder: SurveyFolder) -> str:
    later = shock_history(folder.shocks)[1:]
    kind = folder.shock and folder.shock.kind
    return escape(f"{' '.join(later)} This note is about the first {kind}.") if later else ""


def _contrast_sections(
    contrast: Contrast, instruments: Sequence[Change], target: Sequence[Change]
) -> list[str]:
    folder, pre, post = contrast.folder, contrast.pre, contrast.post
    waves = {"Before": pre, "After": post}
    phases = ("Before", "After", "Change")
    target_rows = [
        (
            _TARGET_LABELS[one.measure] + _SCOPE_LABELS[one.scope],
            _source_label(one),
            *_change_texts(one),
        )
        for one in sorted(
            target, key=lambda one: (list(_TARGET_LABELS).index(one.measure), one.scope)
        )
        if one.source not in ALL_TIE_QUESTIONS or one.scope != ALL
    ]
    instrument_rows = [
        (instrument_label(one.source, one.scope), _score_label(one), *_change_texts(one))
        for one in instruments
    ]
    return [
        escape(
            f"Before is wave {pre.id} at step {pre.step}. After is wave {post.id} at step "
            f"{post.step}, {duration(contrast.window_steps)} after the shock."
        ),
        bullets(
            f"{ALL_INSTRUMENT_LABELS[one.source]} is compared in waves {' and '.join(one.waves)}."
            for one in instruments
            if one.waves and one.waves != (pre.id, post.id) and one.scope != OWN
        ),
        "## In brief",
        bullets(_findings(contrast, instruments, target)),
        "## The shocked agent" if target else "",
        markdown_table(("Measure", "Source", *phases), target_rows) if target else "",
        escape(TARGET_MEANING) if target else "",
        f"## {ACCURACY_HEADING}",
        markdown_table(("Instrument", "Score", *phases), instrument_rows),
        escape(ACCURACY_MEANING),
        *_reference_sections(folder, waves),
    ]


def _wave_sections(folder: SurveyFolder) -> list[str]:
    if not folder.main_waves:
        return []
    waves = {f"Wave {wave.id} (step {wave.step})": wave for wave in folder.main_waves}
    rows = [
        (
            instrument_label(name, scope),
            *(
                _text(accuracy(folder, wave, name, scope).sample.estimate(-1, 1))
                for wave in waves.values()
            ),
        )
        for name in INSTRUMENT_LABELS
        for scope in (APART if name in TIE_QUESTIONS else [ALL])
    ]
    return [
        f"## {ACCURACY_HEADING}",
        markdown_table(("Instrument", *waves), rows),
        escape(ACCURACY_MEANING),
        *_reference_sections(folder, waves),
    ]


def _reference_sections(folder: SurveyFolder, waves: Mapping[str, Wave]) -> list[str]:
    """The reference study's own measures, with a column for each wave."""

    def table(labels: Mapping[str, str], measure: Callable[[Wave], Row]) -> str:
        cells = [measure(wave) for wave in waves.values()]
        rows = [(text, *(_cell(one.get(name)) for one in cells)) for name, text in labels.items()]
        return markdown_table(("Measure", *waves), rows)

    def ties(wave: Wave) -> Row:
        return {
            f"{question}, {layer}": " / ".join(
                _cell(cells[name]) for name in ("precision", "recall")
            )
            for question in TIE_QUESTIONS
            for layer in folder.layers(wave)
            if (cells := wave_measures.tie_cells(folder, wave, question, layer))["n_pairs"]
        }

    def others(wave: Wave) -> Row:
        failed = {name: mean(wave_measures.failure_flags(wave, name)) for name in INSTRUMENT_LABELS}
        return {
            **wave_measures.centrality_cells(wave),
            **wave_measures.quality_cells(folder, wave),
            **failed,
        }

    scored = {name for wave in waves.values() for name in ties(wave)}
    tie_labels = {
        key: f"{INSTRUMENT_LABELS[question]}, against {label.lower()}"
        for question in TIE_QUESTIONS
        for layer, label in LAYER_LABELS.items()
        if (key := f"{question}, {layer}") in scored
    }
    failures = {name: f"Share failed: {text.lower()}" for name, text in INSTRUMENT_LABELS.items()}
    return [
        "## The reference study's measures",
        escape(REFERENCE_SCORING),
        *(("### Ties: precision / recall, pooled", table(tie_labels, ties)) if scored else ()),
        "### The true network",
        table(_NETWORK_LABELS, lambda wave: graph_cells(wave.edges) if wave.edges else {}),
        "### Ranks, retrieval and failed answers",
        table({**_RANK_AND_RETRIEVAL_LABELS, **failures}, others),
    ]


def _findings(
    contrast: Contrast, instruments: Sequence[Change], target: Sequence[Change]
) -> list[str]:
    name = contrast.shock.target
    known = {
        (one.measure, one.source): one
        for one in target
        if one.delta.value is not None
        and (one.scope == THIRD_PARTY) == (one.measure in (DEGREE, NAMED_WINDOW_DEGREE))
    }
    findings = []
    if window := known.get((WINDOW_DEGREE, TRUTH)):
        findings.append(
            f"People {name} talked with: {_text(window.pre)} in the "
            f"{duration(contrast.window_steps)} before the shock, and {_text(window.post)} in the "
            "same time after it."
        )
    degree_question = INTERACTION_TIE if (DEGREE, INTERACTION_TIE) in known else ANY_TIE
    for measure, source, words in (
        (DEGREE, degree_question, "degree among third parties"),
        (NAMED_WINDOW_DEGREE, RECENT_TIE, "recent degree among third parties"),
        (CENTRALITY, CENTRALITY, "centrality rank"),
        (BRIDGE, BRIDGE, "bridge rank"),
    ):
        if seen := known.get((measure, source)):
            true = known.get((measure, TRUTH))
            findings.append(
                f"As the others see it, the {words} of {name} went from {_cell(seen.pre.value)} "
                f"to {_cell(seen.post.value)}: a change of {_text(seen.delta, '+')}."
                + (
                    f" In truth it went from {_text(true.pre)} to {_text(true.post)}."
                    if true
                    else ""
                )
                + " The others' own ties can move a rank." * (measure == source)
            )
    deltas = {
        instrument_label(one.source, one.scope).lower(): (one.delta.low, one.delta.high)
        for one in instruments
        if one.delta.low is not None and one.delta.high is not None
    }
    verdicts = {
        "The score rose for": [label for label, (low, _) in deltas.items() if low > 0],
        "The score fell for": [label for label, (_, high) in deltas.items() if high < 0],
        "The interval of the change in score includes 0 for": [
            label for label, (low, high) in deltas.items() if low <= 0 <= high
        ],
        "The change in score has no interval, because it rests on too few answers, for": [
            instrument_label(one.source, one.scope).lower()
            for one in instruments
            if one.delta.value is not None and one.delta.low is None
        ],
    }
    findings += [f"{words}: {'; '.join(labels)}." for words, labels in verdicts.items() if labels]
    return findings or ["The files hold too little to compare the two waves."]


def _score_label(change: Change) -> str:
    truth = change.scored_against or ""
    words = ALL_LAYER_LABELS.get(truth, truth.replace("_", " ")).lower()
    return f"{_SCORE_LABELS[change.measure]}, against {words}"


def _source_label(change: Change) -> str:
    if change.source == TRUTH:
        return "true"
    if change.source == SELF_POSITION:
        return "self-rated"
    question = f": {INSTRUMENT_LABELS[change.source].lower()}" if change.measure == DEGREE else ""
    return f"perceived{question}"


def _change_texts(change: Change) -> tuple[str, str, str]:
    return _text(change.pre), _text(change.post), _text(change.delta, "+")


def _text(estimate: Estimate, sign: str = "") -> str:
    if estimate.value is None:
        return _UNDEFINED
    if not estimate.n:
        return f"{round(estimate.value, 2):{sign if estimate.value else ''}g}"
    value = f"{estimate.value:{sign}z.2f}"
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({estimate.low:z.2f} to {estimate.high:z.2f})"


def _cell(cell: Cell) -> str:
    if cell is None:
        return _UNDEFINED
    return f"{cell:z.2f}" if isinstance(cell, float) else str(cell)
