"""One wave: every instrument put to every agent, and the files that come of it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from netcog.minds.catalog import make_mind
from netcog.minds.interface import Mind, NoAnswerError
from netcog.minds.replies import checked_reply
from netcog.minds.survey_questions import SurveyQuestion
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage, check_name, take_lock
from netcog.store.survey_folder import survey_dir_of
from netcog.survey.ground_truth import write_ground_truth
from netcog.survey.questionnaire import Questionnaire, QuestionWriter, WaveOptions, survey_templates
from netcog.survey.snapshot import Snapshot, take_snapshot
from netcog.survey.wave_files import AnswerRow, diagnostics_for, row_counts, rows_for
from netcog_analysis import formats
from netcog_analysis.errors import NetcogError
from netcog_analysis.output import replacing, write_csv, write_json

_Asked = list[tuple[SurveyQuestion[Any], Future[Any]]]


@dataclass(frozen=True)
class WaveResult:
    wave: str
    step: int
    mind: str
    path: Path
    n_rows: int
    n_fail_safe: int


def survey_run(
    storage: Storage,
    run: str,
    wave: str,
    *,
    at: int | None = None,
    mind: str | None = None,
    options: WaveOptions | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> WaveResult:
    """A wave of a run as last saved, or at an earlier step. By default its own mind answers."""
    with RunFile.open(storage.folder_of(run)) as file:
        snapshot = take_snapshot(file, at)
        with closing(make_mind(mind or snapshot.config.mind)) as respondent:
            return run_wave(file, snapshot, wave, respondent, options or WaveOptions(), on_progress)


def run_wave(
    file: RunFile,
    snapshot: Snapshot,
    wave: str,
    mind: Mind,
    options: WaveOptions,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> WaveResult:
    """Needs no writer's lock, so a run can be surveyed while it is being stepped."""
    folder = survey_dir_of(file)
    path = formats.wave_path(folder, check_name(wave, "wave"))
    busy = f"The wave '{wave}' is being taken elsewhere. Wait for it, or choose another name."
    lock = take_lock(file.path.parent / f".wave-{wave}.lock", busy)
    try:
        if path.exists():
            raise NetcogError(
                f"The run '{snapshot.run}' already has a wave named '{wave}' ({path}). "
                "Choose another name: a wave is never overwritten."
            )
        writer = QuestionWriter(snapshot, wave, options, survey_templates())
        forms = [writer.questionnaire_for(resident) for resident in snapshot.town.residents]
        asked = [(question, mind.ask(question)) for form in forms for question in form.questions]
        rows = _collect(asked, on_progress)
        write_ground_truth(file, wave, snapshot.step)
        _write_wave(folder, writer, mind, forms, rows)
    finally:
        lock.release()
    n_failed = sum(row.is_fail_safe for row in rows)
    return WaveResult(wave, snapshot.step, mind.name, path, len(rows), n_failed)


def _collect(asked: _Asked, on_progress: Callable[[int, int], None]) -> list[AnswerRow]:
    rows: list[AnswerRow] = []
    for done, (question, future) in enumerate(asked, start=1):
        try:
            reply = checked_reply(question, future)
        except NoAnswerError:
            reply = None
        rows.extend(rows_for(question, reply))
        on_progress(done, len(asked))
    return rows


def _write_wave(
    folder: Path,
    writer: QuestionWriter,
    mind: Mind,
    forms: Sequence[Questionnaire],
    rows: Sequence[AnswerRow],
) -> None:
    snapshot, wave, roster = writer.snapshot, writer.wave, writer.snapshot.town.roster
    heading = {"wave_id": wave, "step": snapshot.step, "sim_time": str(snapshot.now)}

    diagnostics = formats.diagnostics_path(folder, wave)
    with replacing(diagnostics) as scratch, scratch.open("wb") as lines:
        for respondent, form in zip(roster, forms, strict=True):
            for person, recall in form.recalls:
                lines.write(to_json(heading | diagnostics_for(respondent, person, recall)) + b"\n")

    provenance = {
        "mind": mind.name,
        "town_mind": snapshot.config.mind,
        "seed": snapshot.config.seed,
        "state_hash": snapshot.state_hash,
        "options": asdict(writer.options),
        "prompts": writer.templates.digests,
        "netcog_version": version("netcog"),
    }
    write_json(formats.provenance_path(folder, wave), heading | provenance)

    meta = {
        "sim_code": snapshot.run,
        "n_personas": len(roster),
        "persona_names": roster,
        **row_counts(rows),
        "n_retrieval_calls": sum(len(form.recalls) for form in forms),
        "retrieval_diagnostics_path": diagnostics.name,
    }
    write_json(formats.wave_meta_path(folder, wave), heading | meta)

    # Last, because a wave exists once its CSV does.
    answers = ((*heading.values(), *row) for row in rows)
    write_csv(formats.wave_path(folder, wave), formats.WAVE_COLUMNS, answers)
