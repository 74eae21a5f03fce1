"""The three stages of the analysis. Each works from the inputs alone, so any order will do.

A stage reads and computes everything before it writes, so bad input changes no file.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from netcog_analysis.output import write_text
from netcog_analysis.prose import minds_statement
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.results import Outputs, combine
from netcog_analysis.scores.alignment import STATUS_REASONS, align
from netcog_analysis.scores.changes import accuracy_changes, caveats, target_changes
from netcog_analysis.tables.accuracy import accuracy_tables
from netcog_analysis.tables.communities import write_communities
from netcog_analysis.tables.evidence_note import NOTE_NAME, evidence_note
from netcog_analysis.tables.network_summary import summary_gaps, summary_table
from netcog_analysis.tables.shock_audit import audit_tables
from netcog_analysis.tables.shock_changes import change_tables
from netcog_analysis.tables.table import Table
from netcog_analysis.tables.tie_auc import auc_table


@dataclass(frozen=True)
class Draft:
    """What a stage has computed and not yet written."""

    tables: list[Table]
    notes: tuple[str, ...]
    with_communities: bool = False
    evidence_note: str | None = None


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


STAGES = {"scores": score_survey, "network": summarize_network, "shock": audit_shock}


def run_stages(folder: SurveyFolder, stages: Iterable[Stage]) -> Outputs:
    drafts = [stage(folder) for stage in stages]
    minds = minds_statement([folder])
    parts = [write_communities(folder)] if any(one.with_communities for one in drafts) else []
    for draft in drafts:
        parts.append(Outputs(notes=draft.notes))
        parts += [table.write(folder.path, minds) for table in draft.tables]
        if draft.evidence_note:
            write_text(folder.path / NOTE_NAME, draft.evidence_note)
            parts.append(Outputs(files=(folder.path / NOTE_NAME,)))
    return combine(parts)
