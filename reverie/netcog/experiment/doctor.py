"""Trying a mind with a few calls, and saying what works."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.engine.planning import ask_for_day_plans
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.access import Access
from netcog.minds.interface import NoAnswerError, Question
from netcog.minds.replies import checked_reply
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.store.creation import found_run
from netcog.store.ledger import spending_of, total_cost
from netcog.store.runfile import Lineage, RunFile
from netcog.store.storage import Storage
from netcog.survey.plan import WaveRequest, plan_wave
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.snapshot import Snapshot
from netcog.world.bases import load_base
from netcog_analysis.errors import NetcogError

_BASE = "base_the_ville_isabella_maria_klaus"


@dataclass(frozen=True)
class Finding:
    check: str
    works: bool
    detail: str
    is_needed: bool = True


def examine(access: Access) -> Iterator[Finding]:
    """Real prompts through the real runner, in a throwaway town."""
    settings = access.settings_over(MindSettings())
    if not settings.model:
        raise NetcogError("Say which model to try, as in: netcog doctor --mind openai:gpt-4o-mini")
    with TemporaryDirectory() as folder:
        storage, town = Storage(Path(folder)), load_base(_BASE)
        found_run(storage, "doctor", town, Config(), Lineage(_BASE), Access())
        with RunFile.open(storage.folder_of("doctor")) as file:
            yield Finding("server", True, access.backend(settings).address)
            yield from _try_prompts(file, settings, access)
            if (embedder := access.embedder_over(LOCAL_EMBEDDER)) != LOCAL_EMBEDDER:
                embed = access.embedder(embedder, file.book).embed
                yield _attempt("embeddings", lambda: f"{embed(['a', 'b']).shape[1]} dimensions")
            yield from _read_ledger(file)


def _try_prompts(file: RunFile, settings: MindSettings, access: Access) -> Iterator[Finding]:
    def ask(question: Question[object]) -> str:
        with closing(access.mind(settings, file.book)) as mind:
            checked_reply(question, mind.ask(question))
        return "a usable reply"

    def survey_question(instrument: str, *, pairwise: bool = False) -> Question[object]:
        request = WaveRequest(instruments=[instrument], switches={"pairwise": pairwise})
        plan = plan_wave(file, "doctor", request, access)
        snapshot = Snapshot(file, replace(plan, embedder=LOCAL_EMBEDDER), access)
        return next(QuestionWriter(snapshot, plan).items()).questions[0]

    is_served = settings.provider == "openai"
    trials: list[tuple[str, Question[Any], bool]] = [
        ("tie question", survey_question("micro_tie"), is_served),
        ("ranking", survey_question("centrality_rank"), is_served),
        ("log-probabilities", survey_question("micro_tie", pairwise=True), not is_served),
    ]
    if is_served:
        world = found_world(file.town, Config(), Vectors(WordLlamaEmbedder()))
        ask_for_day_plans(world)
        trials.append(("day plan", world.open_questions()[0], True))
    for number, (check, question, is_needed) in enumerate(trials):
        finding = _attempt(check, partial(ask, question), is_needed=is_needed)
        yield finding
        if number == 0 and not file.query("SELECT 1 FROM replies"):
            return  # The server gave nothing at all, and the rest would fail the same way.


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
