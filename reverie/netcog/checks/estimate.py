"""What a run or a wave would cost, from a rehearsal that sends nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from json import dumps
from tempfile import TemporaryDirectory
from typing import Any

from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_HOUR
from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Question, Reply
from netcog.minds.llm.calls import Price, Usage
from netcog.minds.llm.mind import NotRecordedError
from netcog.minds.llm.prompting import Prompter
from netcog.minds.rules.mind import RulesMind
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.minds.town_questions import React, Reaction, Speak
from netcog.store.config_changes import chosen_config
from netcog.store.creation import base_of, check_source, smallville_source
from netcog.store.forks import world_at
from netcog.store.importing import import_run
from netcog.store.ledger import Spending, spending_of
from netcog.store.live import check_steps
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.plan import WavePlan, plan_wave
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.reading_check import check_for
from netcog.survey.request import WaveRequest
from netcog.survey.runner import respondent_mind
from netcog.survey.snapshot import Snapshot

Sizes = dict[str, list[tuple[int, int]]]
"""By kind of prompt: the tokens of each, and the cap on its reply."""

_BYTES_PER_TOKEN = 4
_USUAL_SHARE_OF_CAP = 0.35
_CALLS_TO_LEARN_FROM = 5
_LONGEST_REHEARSAL = 24 * STEPS_PER_HOUR


@dataclass(frozen=True)
class Line:
    purpose: str
    calls: int
    tokens_in: int
    tokens_out: int
    cost_usd: float | None


@dataclass(frozen=True)
class Estimate:
    mind: str
    lines: list[Line]
    total: Line
    high: Line
    """If every reply fills its cap and, in a run, everyone talks at length whenever they can."""
    notes: list[str]


class Rehearsal(RulesMind):
    """The rules stand in for the model, while the prompts that it would get are measured."""

    def __init__(self, settings: MindSettings, *, is_talkative: bool = False) -> None:
        self.sizes: Sizes = defaultdict(list)
        self._prompter = Prompter(settings) if settings.model else None
        self._is_talkative = is_talkative

    def measure(self, question: Question[Any]) -> None:
        if self._prompter:
            task = self._prompter.task_for(question)
            size = len(task.text.encode()) + (len(dumps(task.schema)) if task.schema else 0)
            self.sizes[task.purpose].append((size // _BYTES_PER_TOKEN, task.max_tokens))

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        self.measure(question)
        future: Future[Any] = Future()
        reply: Any = super().ask(question).result()
        if self._is_talkative and isinstance(question, React):
            reply = Reaction(next((p.name for p in question.in_view if p.approachable), None))
        elif self._is_talkative and isinstance(question, Speak):
            reply = replace(reply, ends=False)
        future.set_result(reply)
        return future


def estimate_run(
    storage: Storage,
    source: str,
    steps: int,
    factory: MindFactory,
    seed: int | None = None,
    times: float = 1,
) -> Estimate:
    """`source` is a base town, a Smallville folder, or the run to go on with or to fork."""
    check_steps(steps)
    if folder := smallville_source(storage, source):
        with TemporaryDirectory(prefix="netcog-") as scratch:
            import_run(Storage.at(scratch), "rehearsal", folder, MindFactory())
            return estimate_run(Storage.at(scratch), "rehearsal", steps, factory, seed)
    parent, step = check_source(storage, source)
    with ExitStack() as stack:
        is_run = storage.has_run(parent)
        file = stack.enter_context(RunFile.open(storage.folder_of(parent))) if is_run else None
        rehearsals = []
        for is_talkative in (False, True):
            world = _world_to_rehearse(file, parent, step, chosen_config(Config(), factory))
            world.config = config = chosen_config(world.config, factory, seed)
            rehearsals.append(Rehearsal(config.mind, is_talkative=is_talkative))
            loop = Loop(world, rehearsals[-1])
            for _ in range(min(steps, _LONGEST_REHEARSAL) if config.mind.model else 0):
                loop.advance()
        scale = max(steps / _LONGEST_REHEARSAL, 1)
        notes = ["The rules mind stood in for the model, which may talk more or less."]
        notes += ["One day was rehearsed, and scaled up."] if scale > 1 else []
        pricing = Pricing.of(config.mind.name, factory, file, scale * times)
    return pricing.estimate(rehearsals[0].sizes, rehearsals[1].sizes, config.embedder, notes)


def _world_to_rehearse(file: RunFile | None, base: str, step: int | None, config: Config) -> World:
    """The world to rehearse in. It uses the free embedder, even if the run has a paid one."""
    vectors = Vectors(WordLlamaEmbedder())
    if file is None:
        return found_world(*base_of(base, config), vectors)
    world, _ = world_at(file, step)
    streams = {name: stream.embedded_by(vectors) for name, stream in world.streams.items()}
    return World(world.town, world.config, world.state, streams, vectors)


def estimate_wave(
    storage: Storage, run: str, wave: str, request: WaveRequest, factory: MindFactory
) -> Estimate:
    with RunFile.open(storage.folder_of(run)) as file:
        plan = plan_wave(file, wave, request, factory)
    return estimate_waves(storage, run, [plan], factory)


def estimate_waves(
    storage: Storage, run: str, plans: Iterable[WavePlan], factory: MindFactory
) -> Estimate:
    """Estimate waves that share a model. Questions with a recorded reply cost nothing."""
    paid = [plan for plan in plans if plan.mind.model]
    settings = paid[0].mind if paid else MindSettings()
    offline, rehearsal = MindFactory(is_offline=True), Rehearsal(settings)
    planted: set[tuple[Key, str]] = set()  # Waves that ask alike share their reading check.
    with RunFile.open(storage.folder_of(run)) as file:
        for plan in paid:
            snapshot = Snapshot(file, replace(plan, embedder=LOCAL_EMBEDDER), offline)
            writer = QuestionWriter(snapshot, plan)
            with closing(respondent_mind(file, writer, offline)) as recorded:
                for question in (one for item in writer.items() for one in item.questions):
                    if isinstance(recorded.ask(question).exception(), NotRecordedError):
                        rehearsal.measure(writer.as_shown(question))
                for question in check.questions() if (check := check_for(plan)) else ():
                    is_new = isinstance(recorded.ask(question).exception(), NotRecordedError)
                    if is_new and (question.key, question.prompt) not in planted:
                        planted.add((question.key, question.prompt))
                        rehearsal.measure(question)
        pricing = Pricing.of(settings.name, factory, file, 1)
    return pricing.estimate(
        rehearsal.sizes, rehearsal.sizes, paid[0].embedder if paid else LOCAL_EMBEDDER, []
    )


def estimate_questions(
    questions: Iterable[Question[Any]],
    settings: MindSettings,
    factory: MindFactory,
    file: RunFile | None,
) -> Estimate:
    """Estimate questions that belong to no wave. Those with a reply in `file` cost nothing."""
    rehearsal = Rehearsal(settings)
    if file and settings.model:
        with closing(MindFactory(is_offline=True).mind(settings, file.book)) as recorded:
            outcomes = ((one, recorded.ask(one).exception()) for one in questions)
            questions = [one for one, error in outcomes if isinstance(error, NotRecordedError)]
    for question in questions:
        rehearsal.measure(question)
    pricing = Pricing.of(settings.name, factory, file, 1)
    return pricing.estimate(rehearsal.sizes, rehearsal.sizes, LOCAL_EMBEDDER, [])


@dataclass(frozen=True)
class Pricing:
    mind: str
    price: Price | None
    past: dict[str, Spending]
    """The kinds of prompt for which the run's ledger has real sizes."""
    scale: float

    @classmethod
    def of(cls, mind: str, factory: MindFactory, file: RunFile | None, scale: float) -> "Pricing":
        past = {
            line.purpose: line
            for line in (spending_of(file) if file else ())
            if line.mind == mind and line.calls - line.failed_calls >= _CALLS_TO_LEARN_FROM
        }
        return cls(mind, factory.price_of(mind, file.book if file else None), past, scale)

    def estimate(self, usual: Sizes, talkative: Sizes, embedder: str, notes: list[str]) -> Estimate:
        lines = [self._line(*kind, _USUAL_SHARE_OF_CAP) for kind in usual.items()]
        high = [self._line(*kind, 1) for kind in talkative.items()]
        notes = (
            [*notes, "Second tries, and a reasoning model's thinking, come on top."]
            if lines
            else []
        )
        if embedder != LOCAL_EMBEDDER:
            notes.append(f"Embeddings from {embedder} are not included.")
        if self.price is None:
            notes.append(f"The price of {self.mind} is unknown. Give --price-in and --price-out.")
        return Estimate(self.mind, lines, self._sum("total", lines), self._sum("high", high), notes)

    def _line(self, purpose: str, sizes: Sequence[tuple[int, int]], share_of_cap: float) -> Line:
        tokens_in, caps = (sum(column) for column in zip(*sizes, strict=True))
        tokens_out = max(caps * share_of_cap, len(sizes))
        if past := self.past.get(purpose):
            usual_out = len(sizes) * past.tokens_out / (past.calls - past.failed_calls)
            tokens_out = max(usual_out, caps) if share_of_cap == 1 else usual_out
        return self._priced(
            purpose, *(round(n * self.scale) for n in (len(sizes), tokens_in, tokens_out))
        )

    def _sum(self, name: str, lines: Sequence[Line]) -> Line:
        counts = [(line.calls, line.tokens_in, line.tokens_out) for line in lines]
        return self._priced(name, *(sum(column) for column in zip((0, 0, 0), *counts, strict=True)))

    def _priced(self, purpose: str, calls: int, tokens_in: int, tokens_out: int) -> Line:
        cost = self.price.of(Usage(tokens_in, tokens_out)) if self.price else None
        return Line(purpose, calls, tokens_in, tokens_out, cost)
