"""Putting the benchmark to a mind, or estimating what that would cost."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from netcog.bench.results import Answers, Result
from netcog.bench.stimuli import Item, frozen_stimuli
from netcog.checks.estimate import Estimate, estimate_questions
from netcog.minds.factory import MindFactory
from netcog.minds.polling import Poll
from netcog.minds.rules.mind import rules
from netcog.minds.settings import LOCAL_EMBEDDER, SAVED_CHOICES, MindSettings
from netcog.minds.survey_questions import PairQuestion
from netcog.store.ledger import CALLS_FILE, open_calls, spending_of, total_cost
from netcog.store.storage import Storage, holding_lock
from netcog.survey.known_answers import by_chance
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import RULES

MOST_CALLS, MOST_QUICK_CALLS = 600, 150
_STAND_INS: dict[str, Callable[[Item, PairQuestion], float]] = {
    "oracle": lambda item, _: item.truth,
    "exposed": lambda item, _: item.exposed,
    "ego": lambda item, _: item.ego,
    "random": lambda _, question: by_chance(question, "") > 0.5,
    "echo": lambda *_: True,
    RULES: lambda _, question: rules(question),
}


def stand_in_answers(name: str, *, is_quick: bool) -> Answers:
    questions = frozen_stimuli().questions(is_quick=is_quick, by_probability=False)
    return {item.id: float(_STAND_INS[name](item, question)) for item, question in questions}


@dataclass(frozen=True)
class Sitting:
    """One mind's turn at the benchmark. Its replies are kept in `folder`, so it can go on."""

    factory: MindFactory
    settings: MindSettings
    folder: Path
    is_quick: bool
    by_probability: bool

    def estimate(self) -> Estimate:
        with ExitStack() as stack:
            has_begun = (self.folder / CALLS_FILE).exists()
            calls = stack.enter_context(open_calls(self.folder)) if has_begun else None
            return estimate_questions(
                self._questions().values(), self.settings, self.factory, calls
            )

    def take(self, on_progress: Callable[[int, int], None]) -> Result:
        result = Result(
            netcog_version=version("netcog"),
            mind=self.settings.name,
            is_quick=self.is_quick,
            by_probability=self.by_probability,
            answers={},
        )
        if self.settings.name in _STAND_INS:
            result.answers = stand_in_answers(self.settings.name, is_quick=self.is_quick)
            return result
        budget, questions = self.factory.budget, self._questions()
        if budget.max_calls is None:
            budget.max_calls = MOST_QUICK_CALLS if self.is_quick else MOST_CALLS
        self.folder.mkdir(parents=True, exist_ok=True)
        busy = f"A benchmark is being taken in {self.folder}. Wait for it, or give another --out."
        with (
            holding_lock(self.folder / ".bench.lock", busy),
            open_calls(self.folder) as calls,
            closing(self.factory),
            closing(self.factory.mind(self.settings, calls.book)) as mind,
        ):
            choices = self.factory.choices
            poll = Poll(mind, choices.concurrency, choices.max_fallback_share, "The benchmark")
            replies = poll.replies_to(questions.values())
            for id_, (_, reply) in zip(questions, replies, strict=True):
                result.answers[id_] = None if reply is None else float(reply)
                on_progress(len(result.answers), len(questions))
            spending = [one for one in spending_of(calls) if one.mind == self.settings.base.name]
        result.model_calls, result.cost_usd = sum(x.calls for x in spending), total_cost(spending)
        if self.settings.model:
            result.sampling = {key: getattr(self.settings, key) for key in SAVED_CHOICES}
        return result

    def _questions(self) -> dict[str, PairQuestion]:
        asked = frozen_stimuli().questions(
            is_quick=self.is_quick, by_probability=self.by_probability
        )
        return {item.id: question for item, question in asked}


def sitting_for(
    factory: MindFactory, out: Path | None, *, is_quick: bool, by_probability: bool | None
) -> Sitting:
    choices = factory.choices
    if choices.mind is None:
        raise NetcogError(
            "Say which mind takes the benchmark, as in: netcog bench --mind openai:gpt-4o-mini. "
            "Or give results to compare."
        )
    if choices.prompts or choices.embedder not in (None, LOCAL_EMBEDDER):
        raise NetcogError("The benchmark's prompts are fixed. Leave out --prompts and --embedder.")
    settings = replace(factory.settings_over(MindSettings(temperature=0)), folder_prompts={})
    name = re.sub(r"[^\w.+]+", "-", settings.name)[-100:].strip("-.")
    folder = Storage.at().folder_for_output(out, f"bench-{name}")
    by_probability = settings.provider == "hf" if by_probability is None else by_probability
    return Sitting(factory, settings, folder, is_quick, by_probability and bool(settings.model))
