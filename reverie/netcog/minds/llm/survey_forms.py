"""The typed replies to survey questions, whose prompts the instruments have already filled in."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field

from netcog.minds import survey_questions as asked
from netcog.minds.llm.calls import estimate_tokens
from netcog.minds.llm.forms import Form
from netcog.minds.llm.parsing import BadReplyError, Prose, Whole, pick
from netcog.minds.llm.schemas import exactly, one_of, record, whole_number

T = TypeVar("T")

_YES_NO = {"yes": True, "no": False}
_TIE_WORDS = {**_YES_NO, "unsure": None}


class Ties(BaseModel):
    answers: dict[str, str | bool]


class Known(Ties):
    pass


class Heard(BaseModel):
    answer: str | bool


class Ranking(BaseModel):
    ranking: list[str]


class Groups(BaseModel):
    group_numbers: dict[str, Whole]


class Rating(BaseModel):
    answer: Whole


class Answer(BaseModel):
    answer: Annotated[Prose, Field(json_schema_extra={"minLength": 2, "maxLength": 900})]


def survey_form(question: asked.SurveyQuestion[Any]) -> Form[Any]:
    """Answers are keyed by name, in the order shown, so none can slip to another person."""
    names = question.names
    room_for_names = 40 + estimate_tokens("".join(names)) + 10 * len(names)
    match question:
        case asked.TieQuestion():
            fields = record(dict.fromkeys(names, one_of(list(_TIE_WORDS))))
            return Form(
                Ties,
                partial(_said_of, names, _TIE_WORDS),
                room_for_names,
                limits={"answers": fields},
            )
        case asked.AcquaintanceQuestion():
            limits = {"answers": record(dict.fromkeys(names, one_of(list(_YES_NO))))}
            return Form(Known, partial(_said_of, names, _YES_NO), room_for_names, limits=limits)
        case asked.NewsQuestion():
            limits = {"answer": one_of(list(_YES_NO))}
            return Form(Heard, lambda reply: _meaning(reply.answer, _YES_NO), 30, limits=limits)
        case asked.RankQuestion():
            limits = {"ranking": {"items": one_of(names), **exactly(len(names))}}
            return Form(Ranking, lambda r: _ranking(r, names), room_for_names, limits=limits)
        case asked.GroupQuestion():
            limits = {"group_numbers": record(dict.fromkeys(names, whole_number(1, len(names))))}
            return Form(Groups, lambda r: _groups(r, names), room_for_names, limits=limits)
        case asked.ScaleQuestion():
            limits = {"answer": whole_number(1, question.points)}
            return Form(Rating, lambda reply: reply.answer, 30, limits=limits)
        case _:
            return Form(Answer, lambda reply: reply.answer, 400)


def _by_name(answers: Mapping[str, T], names: tuple[str, ...]) -> dict[str, T]:
    matched = {pick(name, names): value for name, value in answers.items()}
    if len(matched) < len(answers):
        raise BadReplyError("a name appears twice")
    return matched


def _said_of(
    names: tuple[str, ...], words: Mapping[str, bool | None], reply: Ties
) -> dict[str, bool | None]:
    return {name: _meaning(said, words) for name, said in _by_name(reply.answers, names).items()}


def _meaning(said: str | bool, words: Mapping[str, bool | None]) -> bool | None:
    return said if isinstance(said, bool) else words[pick(said, words)]


def _ranking(reply: Ranking, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(pick(name, names) for name in reply.ranking)


def _groups(reply: Groups, names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    numbers = _by_name(reply.group_numbers, names)
    return tuple(
        tuple(name for name, number in numbers.items() if number == group)
        for group in sorted(set(numbers.values()))
    )
