"""The stages of the analysis. Each works from the inputs alone, so any order will do.

A stage reads and computes everything before it writes, so bad input changes no file.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from netcog_analysis.base.output import write_text
from netcog_analysis.base.results import Outputs, combine
from netcog_analysis.base.table import Table
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import minds_statement
from netcog_analysis.measures.alignment import STATUS_REASONS, align
from netcog_analysis.measures.changes import accuracy_changes, caveats, target_changes
from netcog_analysis.measures.controls import control_notes
from netcog_analysis.measures.instrument_checks import check_instrument
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.present.evidence_note import NOTE_NAME, evidence_note
from netcog_analysis.present.report.page import REPORT_NAME
from netcog_analysis.present.report.run_report import run_report
from netcog_analysis.tables.control_scores import control_tables
from netcog_analysis.tables.error_sources import error_tables
from netcog_analysis.tables.exposure_scores import exposure_notes, exposure_tables
from netcog_analysis.tables.group_scores import group_notes, group_tables
from netcog_analysis.tables.instrument_checks import instrument_tables
from netcog_analysis.tables.rank_scores import rank_tables
from netcog_analysis.tables.reference.accuracy import accuracy_tables
from netcog_analysis.tables.reference.communities import write_communities
from netcog_analysis.tables.reference.network_summary import summary_gaps, summary_table
from netcog_analysis.tables.reference.shock_audit import audit_tables
from netcog_analysis.tables.sampled import sampled_tables
from netcog_analysis.tables.scoring_systems import scoring_of
from netcog_analysis.tables.shock_changes import change_tables
from netcog_analysis.tables.spread import spread_notes, spread_tables
from netcog_analysis.tables.system_ties import system_ties_table
from netcog_analysis.tables.ties.aggregations import aggregation_tables, write_graphs
from netcog_analysis.tables.ties.auc import auc_table
from netcog_analysis.tables.ties.scores import tie_score_tables
from netcog_analysis.tables.window_scores import window_table


@dataclass(frozen=True)
class Draft:
    """What a stage has computed and not yet written."""

    tables: list[Table]
    notes: tuple[str, ...]
    with_communities: bool = False
    evidence_note: str | None = None
    write_more: Callable[[], Outputs] | None = None
    """Writes the files that are not tables. It may use only inputs that the stage has read."""


Stage = Callable[[SurveyFolder], Draft]


def score_survey(folder: SurveyFolder) -> Draft:
    return Draft(
        [*accuracy_tables(folder), auc_table(folder)], folder.gaps(), with_communities=True
    )


def summarize_network(folder: SurveyFolder) -> Draft:
    return Draft([summary_table(folder)], summary_gaps(folder), with_communities=True)


def audit_shock(folder: SurveyFolder) -> Draft:
    alignment = align(folder)
    contrast = alignment.contrast
    instruments = accuracy_changes(contrast) if contrast else []
    target = target_changes(contrast) if contrast else []
    limits = [*folder.gaps(), *(caveats(contrast) if contrast else ())]
    limits += [
        f"Wave {wave.id} has no retrieval diagnostics."
        for wave in (alignment.pre, alignment.post)
        if wave and folder.retrievals(wave) is None
    ]
    note = evidence_note(alignment, instruments, target, limits)
    if contrast is None:
        limits.append(f"Nothing is compared across a shock: {STATUS_REASONS[alignment.status]}.")
    tables = audit_tables(alignment) + change_tables(alignment, instruments, target)
    return Draft(tables, tuple(limits), evidence_note=note)


def score_against_chance(folder: SurveyFolder, scoring: Scoring) -> Draft:
    scorer = Scorer(folder, scoring)
    tables = [
        *tie_score_tables(folder, scoring),
        *aggregation_tables(folder, scoring),
        *rank_tables(scorer),
        *group_tables(scorer),
        window_table(scorer),
        *exposure_tables(scorer),
        *error_tables(scorer),
        *control_tables(scorer),
        *sampled_tables(scorer),
        system_ties_table(folder),
    ]
    notes = (*group_notes(scorer), *exposure_notes(scorer), *control_notes(folder))
    return Draft(tables, notes, write_more=partial(write_graphs, folder, scoring))


STAGES = {"scores": score_survey, "network": summarize_network, "shock": audit_shock}
"""The reference study's stages, each of which has a launcher."""


def run_stages(folder: SurveyFolder, stages: Iterable[Stage]) -> Outputs:
    return _write(folder, [stage(folder) for stage in stages])


def run_everything(folder: SurveyFolder, scoring: Scoring) -> Outputs:
    """Every stage, and the report on them all."""
    drafts = [*(stage(folder) for stage in STAGES.values()), score_against_chance(folder, scoring)]
    drafts.append(Draft(spread_tables(folder), spread_notes(folder)))
    checks = [check_instrument(folder, one, folder.provenance[one.id]) for one in folder.main_waves]
    drafts.append(Draft(instrument_tables(checks), ()))
    tables = {table.stem: table for draft in drafts for table in draft.tables}
    notes = list(dict.fromkeys(note for draft in drafts for note in draft.notes))
    page = run_report(folder, tables, notes, scoring, checks)
    outputs = _write(folder, drafts)
    write_text(folder.path / REPORT_NAME, page)
    return combine([outputs, Outputs(files=(folder.path / REPORT_NAME,))])


def _write(folder: SurveyFolder, drafts: Sequence[Draft]) -> Outputs:
    minds = minds_statement([folder])
    parts = [write_communities(folder)] if any(one.with_communities for one in drafts) else []
    for draft in drafts:
        parts.append(Outputs(notes=draft.notes))
        # One note says why so many tables are not written: the waves are sampled, or lacking.
        is_said = (folder.sampled_waves or folder.history) and not folder.full_waves
        tables = (replace(table, needs="") if is_said else table for table in draft.tables)
        parts += [table.write(folder.path, scoring_of(table.stem), minds) for table in tables]
        if draft.evidence_note:
            write_text(folder.path / NOTE_NAME, draft.evidence_note)
            parts.append(Outputs(files=(folder.path / NOTE_NAME,)))
        if draft.write_more:
            parts.append(draft.write_more())
    return combine(parts)
