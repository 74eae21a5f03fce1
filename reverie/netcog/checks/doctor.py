"""Trying a mind with real prompts, and saying what works."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netcog.core.errors import NoAnswerError
from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.engine.planning import ask_for_day_plans
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Question
from netcog.minds.replies import checked_reply
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.store.ledger import spending_of, total_cost
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage, RunFile
from netcog.store.storage import Storage
from netcog.survey.instruments import INTERACTION
from netcog.survey.plan import WavePlan, plan_wave
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.reading_check import ReadingCheck
from netcog.survey.request import WaveRequest
from netcog.survey.snapshot import Snapshot
from netcog.survey.tie_forms import TIE_FORMS, TieForm
from netcog.town.sources.bases import load_base
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.reading_check import ReadingResult

_BASE = "base_the_ville_isabella_maria_klaus"
_LOGPROBS = "log-probabilities"
_CLOSE_ENOUGH = 0.15
_TEXTS_EMBEDDED = [f"text {number}" for number in range(120)]
"""More than some servers take at once, as a town's first step has."""


@dataclass(frozen=True)
class Finding:
    check: str
    works: bool
    detail: str
    is_needed: bool = True


def examine(factory: MindFactory) -> Iterator[Finding]:
    """Send real prompts through the real runner, in a throwaway town."""
    settings = factory.settings_over(MindSettings()).base
    if not settings.model:
        raise NetcogError("Say which model to try, as in: netcog doctor --mind openai:gpt-4o-mini")
    with TemporaryDirectory() as folder:
        storage, town = Storage(Path(folder)), load_base(_BASE)
        found_run(storage, "doctor", town, Config(), Lineage(_BASE), MindFactory())
        with RunFile.open(storage.folder_of("doctor")) as file:
            yield Finding("server", True, factory.backend(settings).address)
            yield from _try_prompts(file, settings, factory)
            if (embedder := factory.embedder_over(LOCAL_EMBEDDER)) != LOCAL_EMBEDDER:
                embed = factory.embedder(embedder, file.book).embed
                yield _attempt(
                    "embeddings", lambda: f"{embed(_TEXTS_EMBEDDED).shape[1]} dimensions"
                )
            yield from _read_ledger(file)


def _try_prompts(file: RunFile, settings: MindSettings, factory: MindFactory) -> Iterator[Finding]:
    def ask(question: Question[object]) -> str:
        with closing(factory.mind(settings, file.book)) as mind:
            checked_reply(question, mind.ask(question))
        return "a usable reply"

    def survey_question(instrument: str, form: TieForm = "recall") -> Question[object]:
        plan = _plan(file, factory, instrument, form)
        snapshot = Snapshot(file, replace(plan, embedder=LOCAL_EMBEDDER), factory)
        return next(QuestionWriter(snapshot, plan).items()).questions[0]

    is_served = settings.provider == "openai"
    trials: list[tuple[str, Question[Any], bool]] = [
        ("tie question", survey_question("micro_tie"), is_served),
        ("ranking", survey_question("centrality_rank"), is_served),
        (_LOGPROBS, survey_question("micro_tie", "pairwise"), not is_served),
    ]
    if is_served:
        world = found_world(file.town, Config(), Vectors(WordLlamaEmbedder()))
        ask_for_day_plans(world)
        trials.append(("day plan", world.open_questions()[0], True))
    forms = list(TIE_FORMS)
    for number, (check, question, is_needed) in enumerate(trials):
        finding = _attempt(check, partial(ask, question), is_needed=is_needed)
        yield finding
        if number == 0 and not file.query("SELECT 1 FROM replies"):
            return  # The server gave nothing at all, and the rest would fail the same way.
        if check == _LOGPROBS and not finding.works:
            forms.remove("pairwise")
    yield from _try_forms(file, settings, factory, forms)


def _plan(file: RunFile, factory: MindFactory, instrument: str, form: TieForm) -> WavePlan:
    return plan_wave(file, "doctor", WaveRequest(instruments=[instrument], tie_form=form), factory)


def _try_forms(
    file: RunFile, settings: MindSettings, factory: MindFactory, forms: list[TieForm]
) -> Iterator[Finding]:
    """The reading check in each form, and then which form to use."""
    results: list[ReadingResult] = []
    for form in forms:
        check = ReadingCheck(_plan(file, factory, INTERACTION.name, form))
        try:
            with closing(factory.mind(settings, file.book)) as mind:
                results.append(result := check.put_to(mind))
        except NetcogError as error:
            yield Finding(f"reading: {form}", False, str(error), is_needed=False)
        else:
            yield Finding(f"reading: {form}", result.passed, str(result), is_needed=False)
    passed = [result for result in results if result.passed]
    if not passed:
        advice = "none passed, so low scores of this model would say little about its agents"
        yield Finding("tie form", False, advice, is_needed=False)
        return
    # The forms are listed cheapest first, and twenty items cannot show a small difference.
    best = max(result.mcc or 0 for result in passed)
    chosen = next(result for result in passed if (result.mcc or 0) >= best - _CLOSE_ENOUGH)
    yield Finding("tie form", True, f"use --tie-form {chosen.tie_form}", is_needed=False)


def _attempt(check: str, action: Callable[[], str], *, is_needed: bool = True) -> Finding:
    began = time.monotonic()
    try:
        return Finding(check, True, f"{action()}, in {time.monotonic() - began:.1f} s", is_needed)
    except (NetcogError, NoAnswerError) as error:
        return Finding(check, False, str(error), is_needed)


def _read_ledger(file: RunFile) -> Iterator[Finding]:
    answered = file.query(
        "SELECT dialect, is_estimate FROM ledger WHERE tokens_out > 0 ORDER BY id DESC LIMIT 1"
    )
    for dialect, is_estimate in answered:
        yield Finding("requests", True, dialect or "accepted as they are")
        counts = "not reported, so they will be estimated" if is_estimate else "reported"
        yield Finding("token counts", not is_estimate, counts, is_needed=False)
    spending = spending_of(file)
    cost = total_cost(spending)
    spent = "an unknown cost" if cost is None else f"${cost:.4f}"
    yield Finding("spent", True, f"{sum(line.calls for line in spending)} calls, at {spent}")
