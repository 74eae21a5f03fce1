"""Having a model say which of a policy's provisions move money, and by how much."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, get_args

from pydantic import BaseModel, Field

from netcog.core.errors import NoAnswerError
from netcog.minds.interface import Mind
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import NOT_BOOLEAN, pick
from netcog.minds.llm.schemas import one_of
from netcog.minds.settings import MindSettings
from netcog.scenario.model_forms import Questions, as_data
from netcog.scenario.reading import Reading
from netcog.scenario.schema import MOST_LEVERS, Provision, QuotedLever, Scenario
from netcog.town.policy import LeverKind, Period

_NONE = "none"
_KINDS, _PERIODS = (*get_args(LeverKind), _NONE), get_args(Period)
_AMOUNT = re.compile(
    r"(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)\s*"
    r"(?:(?P<share>%|per ?cent)|(?P<scale>(?:thousand|[mb]illion|k|m|bn)\b))?",
    re.IGNORECASE,
)
_REPLY_TOKENS = 80


class Proposal(BaseModel):
    kind: str
    amount: Annotated[float, Field(ge=0), NOT_BOOLEAN]
    per: str
    on: str


def questions_on(scenario: Scenario, settings: MindSettings) -> list[FormQuestion[Proposal]]:
    """One for each provision that has a number in it."""
    targets = ["everyone", "businesses", *(group.name for group in scenario.group)]
    choices = {"kind": _KINDS, "per": _PERIODS, "on": targets}

    def read(reply: Proposal) -> Proposal:
        picked = {key: pick(getattr(reply, key), known) for key, known in choices.items()}
        return reply.model_copy(update=picked)

    limits = {key: one_of(known) for key, known in choices.items()}
    form, questions = Form(Proposal, read, _REPLY_TOKENS, limits=limits), Questions(settings)
    return [
        questions.asked(
            "lever", form, targets=map(as_data, targets), provision=as_data(one.passage)
        )
        for one in _with_numbers(scenario)
    ]


def with_levers(reading: Reading, mind: Mind, settings: MindSettings) -> Reading:
    provisions, levers, dropped = _with_numbers(reading.scenario), list[QuotedLever](), 0
    futures = [mind.ask(question) for question in questions_on(reading.scenario, settings)]
    for provision, future in zip(provisions, futures, strict=True):
        try:
            if (proposal := future.result()).kind != _NONE:
                levers.append(_checked(proposal, provision, levers))
        except (NoAnswerError, ValueError):
            dropped += 1
    note = (
        f"Levers left out: {dropped}. The model gave no usable reply, an amount that is not in "
        "the passage, or a second lever of one kind on the same people."
    )
    scenario = reading.scenario.model_copy(update={"lever": levers[:MOST_LEVERS]})
    return replace(reading, scenario=scenario, notes=[*reading.notes, *[note] * bool(dropped)])


def _with_numbers(scenario: Scenario) -> list[Provision]:
    by_passage = {one.passage: one for one in scenario.provision}
    return [one for one in by_passage.values() if _AMOUNT.search(one.passage)]


def _checked(
    proposal: Proposal, provision: Provision, earlier: Sequence[QuotedLever]
) -> QuotedLever:
    """Raise `ValueError` unless the passage has the amount, in the unit that the lever takes."""
    is_a_tax = proposal.kind == "tax"
    stated = {
        float(found["number"].replace(",", ""))
        for found in _AMOUNT.finditer(provision.passage)
        if bool(found["share"]) == is_a_tax and not found["scale"]
    }
    given = proposal.model_dump(exclude={"per"} if is_a_tax else set())
    lever = QuotedLever(**given, passage=provision.passage, source=provision.source)
    if lever.amount not in stated or any(map(lever.replaces, earlier)):
        raise ValueError("The economy cannot apply it as it stands.")
    return lever
