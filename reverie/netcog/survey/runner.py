"""One wave: putting the questions, gathering the replies, and writing the files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from netcog.core.chance import Key
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Mind
from netcog.minds.polling import Poll
from netcog.minds.replies import describe_failures
from netcog.store.config_changes import check_loaded, edited, stamps_of
from netcog.store.interrupts import deferred_interrupt
from netcog.store.runfile import RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage, holding_wave
from netcog.store.survey_folder import survey_dir_of, write_shock_log
from netcog.survey.acquaintance import write_known_of
from netcog.survey.answers import Answers
from netcog.survey.diagnostics import Diagnostics
from netcog.survey.ground_truth import ground_truth_of, write_ground_truth, write_system_ties
from netcog.survey.known_answers import KnownAnswers
from netcog.survey.plan import WavePlan, plan_wave, save_plan, saved_plans
from netcog.survey.questionnaire import Question, QuestionWriter
from netcog.survey.reading_check import PURPOSE, ReadingCheck, check_for, is_on_record
from netcog.survey.renaming import Renamed
from netcog.survey.request import WaveRequest
from netcog.survey.snapshot import Snapshot
from netcog.survey.wave_files import write_wave
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS, RULES
from netcog_analysis.data.reading_check import ReadingResult

Progress = Callable[[int, int], None]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WaveResult:
    wave: str
    step: int
    mind: str
    path: Path
    n_rows: int
    n_fail_safe: int
    n_questions: int
    n_failed_questions: int
    n_respondents: int
    is_sampled: bool
    tie_form: str
    reading_check: ReadingResult | None
    failed_instruments: tuple[str, ...]
    """The instruments that got no usable answer at all."""


def survey_run(
    storage: Storage,
    run: str,
    wave: str,
    request: WaveRequest | WavePlan | None = None,
    factory: MindFactory | None = None,
    *,
    on_progress: Progress = lambda done, total: None,
) -> WaveResult:
    """Take a wave. This needs no writer's lock, so the run can be stepped meanwhile."""
    factory, folder = factory or MindFactory(), storage.folder_of(run)
    # Lock the wave before opening the run. Otherwise, opening would finish a wave that was killed
    # at its very end, and this command would then be refused.
    with storage.using(run), holding_wave(folder, wave), RunFile.open(folder) as file:
        plan = (
            request
            if isinstance(request, WavePlan)
            else plan_wave(file, wave, request or WaveRequest(), factory)
        )
        plan = _stamped(file, plan)
        if plan.mind.name == RULES and any(
            one.question and not one.layer for one in plan.instruments
        ):
            _log.warning("The rules mind cannot read your questions, and answers by their form.")
        if plan.mind.model:
            file.check_whole()
        file.book.wave = wave
        writer = QuestionWriter(Snapshot(file, plan, factory), plan)
        mind = respondent_mind(file, writer, factory)
        if plan.mind.model and plan.rounds == 1:
            save_plan(file, plan, None)
        answers = take_wave(file, writer, factory, mind, on_progress)
    rows, path = answers.rows, formats.wave_path(survey_dir_of(file), wave)
    counts = (
        len(rows),
        sum(row.is_fail_safe for row in rows),
        answers.n_questions,
        answers.n_failed,
        len(plan.respondents),
    )
    if answers.always_failed:
        _log.warning("In the wave '%s': %s", wave, describe_failures(answers.always_failed))
    return WaveResult(
        wave,
        plan.step,
        plan.mind.name,
        path,
        *counts,
        is_sampled=plan.sample is not None,
        tie_form=plan.options.tie_form,
        reading_check=answers.reading,
        failed_instruments=tuple(answers.always_failed),
    )


def _stamped(file: RunFile, plan: WavePlan) -> WavePlan:
    """Record the plug-ins' code. A retry or a control must have the code of its wave."""
    needed = plan.extensions_needed()
    check_loaded(file, needed, plan.plugins)
    for stamp in edited(plan.plugins) if plan.rounds > 1 or plan.control else ():
        if (stamp.kind, stamp.name) in needed:
            raise NetcogError(
                f"The wave '{plan.control[1] if plan.control else plan.wave}' was answered with "
                f"other code for {stamp}. Load that version, or take a new wave."
            )
    return replace(plan, plugins=tuple(stamps_of(needed)))


def respondent_mind(file: RunFile, writer: QuestionWriter, factory: MindFactory) -> Mind:
    plan = writer.plan
    if plan.mind.name in KNOWN_ANSWER_MINDS:
        return KnownAnswers(plan, writer.snapshot)
    mind = factory.mind(plan.mind, file.book, rounds=plan.rounds)
    return Renamed(mind, writer.aliases) if writer.aliases else mind


def take_wave(
    file: RunFile,
    writer: QuestionWriter,
    factory: MindFactory,
    mind: Mind,
    on_progress: Progress = lambda done, total: None,
    should_write: Callable[[Answers], bool] = lambda answers: True,
) -> Answers:
    """Ask a planned wave, and close the mind. Nothing is written unless all of it was asked."""
    plan, total = writer.plan, writer.count()
    with closing(mind), closing(Diagnostics(writer)) as diagnostics:
        truth = cache(lambda: ground_truth_of(file, plan, writer.snapshot.past))

        def questions() -> Iterator[Question]:
            for item in writer.items():
                diagnostics.note(item)
                yield from item.questions
            truth()  # Compute it while waiting for the last replies.

        check, is_settled = check_for(plan), is_on_record(file, plan)
        answers = _gather(
            questions(), check, is_settled, mind, factory, lambda done: on_progress(done, total)
        )
        if should_write(answers):
            with deferred_interrupt():
                digest = answers.digest()
                _begin_writing(file, plan, digest)
                write_shock_log(file)
                write_ground_truth(file, plan, truth())
                write_spread(file)
                lengths = diagnostics.write(survey_dir_of(file))
                lengths |= write_known_of(survey_dir_of(file), writer.snapshot, plan)
                lengths |= write_system_ties(survey_dir_of(file), writer.snapshot.past, plan)
                write_wave(file, writer, answers, diagnostics.n_retrievals, lengths, digest)
                save_plan(file, plan, digest)
    return answers


def _begin_writing(file: RunFile, plan: WavePlan, digest: str) -> None:
    """Clear away any earlier wave of this name, so that a kill cannot leave a mix of the two.

    Its CSV goes first, because the CSV's presence says that the other files are whole.
    """
    for path in formats.own_files_of_wave(survey_dir_of(file), plan.wave):
        path.unlink(missing_ok=True)
    if saved_plans(file).get(plan.wave) != (plan, digest):
        save_plan(file, plan, None)


def _gather(
    questions: Iterable[Question],
    check: ReadingCheck | None,
    is_check_settled: bool,
    mind: Mind,
    factory: MindFactory,
    on_done: Callable[[int], None],
) -> Answers:
    """Ask all the questions, with the reading check first so that a failure costs little.

    A settled check belongs to a finished wave, whose replay needs its replies. So its failures are
    kept on record, and do not stop this wave.
    """
    planted = check.questions() if check else []
    planted_replies: dict[Key, Any] = {}
    share = 1 if factory.is_offline else factory.choices.max_fallback_share
    poll = Poll(mind, factory.choices.concurrency, share, "The wave")
    settled = {one.key for one in planted if is_check_settled}
    answers = Answers()
    for question, reply in poll.replies_to(chain(planted, questions), settled):
        if check and len(planted_replies) < len(planted):
            planted_replies[question.key] = reply
            if len(planted_replies) == len(planted):
                answers.reading = check.result(planted_replies)
                _warn_of(answers.reading, mind.name)
        else:
            answers.add(question, reply)
            on_done(answers.n_questions)
    answers.always_failed = {k: v for k, v in poll.watch.always_failed.items() if k != PURPOSE}
    return answers


def _warn_of(reading: ReadingResult, mind: str) -> None:
    if not reading.passed:
        _log.warning(
            "%s failed the reading check in the %s form (%s), so low scores in this wave may not "
            "be about the town. 'netcog doctor' tries each form.",
            *(mind, reading.tie_form, reading),
        )
