"""Writing a wave's files."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from netcog.core.clock import Clock
from netcog.engine.journal import EventKind
from netcog.minds.settings import SAVED_CHOICES
from netcog.store import eventlog
from netcog.store.config_changes import stamps_of
from netcog.store.crash_recovery import DIGEST_KEY
from netcog.store.forks import last_checkpoint_by
from netcog.store.imported import import_provenance
from netcog.store.runfile import RunFile
from netcog.store.spread_files import lived_by, minds_named
from netcog.store.survey_folder import survey_dir_of
from netcog.survey.answers import Answers, row_counts
from netcog.survey.personas import persona_record
from netcog.survey.plan import WavePlan
from netcog.survey.questionnaire import QuestionWriter
from netcog_analysis.base import formats
from netcog_analysis.base.output import csv_text, write_json, write_text
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS
from netcog_analysis.data.reading_check import ReadingResult


def heading_of(writer: QuestionWriter) -> dict[str, object]:
    plan = writer.plan
    return {"wave_id": plan.wave, "step": plan.step, "sim_time": str(writer.snapshot.now)}


def write_wave(
    file: RunFile,
    writer: QuestionWriter,
    answers: Answers,
    n_retrievals: int,
    lengths: dict[str, int],
    digest: str,
) -> None:
    folder, plan, roster = survey_dir_of(file), writer.plan, file.town.roster
    wave, heading, rows = plan.wave, heading_of(writer), answers.rows
    provenance = heading | _provenance(file, writer, answers.reading) | lengths
    provenance |= persona_record(writer.snapshot, plan)
    write_json(formats.provenance_path(folder, wave), provenance | {DIGEST_KEY: digest})
    meta = {
        "sim_code": file.path.parent.name,
        "n_personas": len(roster),
        "persona_names": roster,
        **row_counts(rows, plan.instruments),
        "n_retrieval_calls": n_retrievals,
        "retrieval_diagnostics_path": formats.diagnostics_path(folder, wave).name
        if plan.options.logs_retrievals
        else None,
    }
    design = formats.sample_path(folder, wave)
    if plan.sample:
        write_json(design, asdict(plan.sample.asking(plan.respondents)))
        meta["sample_path"] = design.name
    write_json(formats.wave_meta_path(folder, wave), heading | meta)
    for path, text in _answer_files(file, plan, answers).items():
        if text is not None:
            write_text(path, text)


def is_on_file(file: RunFile, plan: WavePlan, answers: Answers) -> bool:
    """Whether the wave's answer files are exactly what these answers would give."""
    return all(
        text is None or (path.exists() and path.read_bytes() == text.encode())
        for path, text in _answer_files(file, plan, answers).items()
    )


def _answer_files(file: RunFile, plan: WavePlan, answers: Answers) -> dict[Path, str | None]:
    """Return each answer file's text. The wave's CSV is last: it marks the wave as complete."""
    folder, wave = survey_dir_of(file), plan.wave
    now = str(Clock(file.town.start).time_at(plan.step))

    def table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str | None:
        return csv_text(columns, ((wave, plan.step, *row) for row in rows)) if rows else None

    rows = ((wave, plan.step, now, *row) for row in answers.rows)
    return {
        formats.probabilities_path(folder, wave): table(
            formats.PROBABILITY_COLUMNS, answers.probabilities
        ),
        formats.open_answers_path(folder, wave): table(formats.OPEN_ANSWER_COLUMNS, answers.texts),
        formats.wave_path(folder, wave): csv_text(formats.WAVE_COLUMNS, rows),
    }


def _provenance(
    file: RunFile, writer: QuestionWriter, reading: ReadingResult | None
) -> dict[str, object]:
    plan = writer.plan
    lived = lived_by(file, plan.step)
    sampling = {key: getattr(plan.mind, key) for key in SAVED_CHOICES}
    control, control_of = _control_of(plan)
    stamps = [*(stamp for one in lived for stamp in one.config.plugins)]
    stamps += stamps_of(plan.extensions_needed())
    return {
        "mind": plan.mind.name,
        "town_mind": minds_named(lived),
        "plugins": "; ".join(f"{one} ({one.digest})" for one in dict.fromkeys(stamps)),
        "seed": plan.seed,
        "state_hash": _state_hash(file, plan),
        "embedder": plan.embedder,
        "retriever": plan.retriever,
        "sampling": sampling if plan.mind.model else None,
        "respondents": plan.respondents,
        "instruments": [asdict(instrument) for instrument in plan.instruments],
        "statements": [asdict(statement) for statement in plan.statements],
        "last_planted": plan.last_planted,
        "options": asdict(plan.options) | {"pairwise": plan.options.tie_form == "pairwise"},
        "reading_check": reading and asdict(reading),
        "window_steps": plan.window,
        "control": control,
        "control_of": control_of,
        "aliases": writer.aliases.full_names if writer.aliases else None,
        "town_settings": asdict(lived[-1].config.settings),
        "rounds": plan.rounds,
        "prompts": writer.wording.templates.digests,
        "town_prompts": lived[-1].prompt_version if lived[-1].config.mind.model else None,
        "engine_version": lived[-1].engine_version,
        "netcog_version": version("netcog"),
        **({"from_documents": True} if file.town.graph else {}),
        "input_notes": _input_notes(file, plan),
        **import_provenance(file, lived, plan.step),
    }


def _input_notes(file: RunFile, plan: WavePlan) -> list[str]:
    """What was left out in reading the town, and any policy that the respondents may know of."""
    announcements = eventlog.events(file, EventKind.ANNOUNCE, until=plan.step)
    before = (event for event in announcements if event.id <= plan.last_planted)
    of_policy = (note for event in before for note in event.data.get("notes", ()))
    return list(dict.fromkeys([*file.lineage.notes, *of_policy]))


def _state_hash(file: RunFile, plan: WavePlan) -> str | None:
    """Return the state hash from before any shock at the wave's step, if it was checkpointed."""
    checkpoint = last_checkpoint_by(file, plan.step)
    is_exact = checkpoint.step == plan.step and checkpoint.last_event >= plan.last_planted
    return checkpoint.summary.state_hash if is_exact else None


def _control_of(plan: WavePlan) -> tuple[str | None, str | None]:
    """Return the kind of control and its wave. Options alone can make a control, with no wave."""
    if plan.control:
        return plan.control
    options = plan.options
    kinds = {
        plan.mind.name: plan.mind.name in KNOWN_ANSWER_MINDS,
        "names-only": not (options.memories or options.biography),
        "no-memories": not options.memories,
        "all-relevant": options.all_relevant,
        "renamed": options.renamed,
        "paraphrase": options.paraphrase,
    }
    return next((kind for kind, holds in kinds.items() if holds), None), None
