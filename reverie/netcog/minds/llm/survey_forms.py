"""The typed replies to survey questions, whose prompts the instruments have already filled in.

A server may compile each new schema before it answers, and caches a prompt only under the same
schema. So a schema names the town's people, or nobody, and never just those of one question.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from netcog.minds import survey_questions as asked
from netcog.minds.llm.calls import estimate_tokens
from netcog.minds.llm.forms import Form
from netcog.minds.llm.parsing import BadReplyError, Prose, Whole, pick, pick_person
from netcog.minds.llm.schemas import Schema, exactly, one_of, record, whole_number

T = TypeVar("T")

_YES_NO = {"yes": True, "no": False}
_TIE_WORDS = {**_YES_NO, "unsure": None}
_ME, _NOBODY = ("you", "me"), ("nobody", "no one", "none")


class _Named(BaseModel, Generic[T]):
    name: str
    answer: T


class Ties(BaseModel):
    answers: dict[str, str | bool] | list[_Named[str | bool]]


class Known(Ties):
    pass


class Names(BaseModel):
    names: list[str]


class Heard(BaseModel):
    answer: str | bool


class Ranking(BaseModel):
    ranking: list[str]


class Groups(BaseModel):
    group_numbers: dict[str, Whole] | list[_Named[Whole]]


class Rating(BaseModel):
    answer: Whole


class Answer(BaseModel):
    answer: Prose


def survey_form(question: asked.SurveyQuestion[Any]) -> Form[Any]:
    names, menu = question.names, question.menu
    room_for_names = 40 + estimate_tokens("".join(names)) + 5 * len(names)
    room_for_answers = room_for_names + 10 * len(names)
    a_name = one_of(sorted(menu)) if menu else {"type": "string"}
    match question:
        case asked.TieQuestion(is_recall=True):
            items = {"items": a_name | {"description": "name"}}
            limits = {"names": items | ({"maxItems": len(menu)} if menu else {})}
            return Form(Names, partial(_recalled, question), room_for_names, limits=limits)
        case asked.TieQuestion():
            keys = [name for name in menu if name != question.person]
            limits = {"answers": _for_each(keys, a_name, one_of(list(_TIE_WORDS)))}
            return Form(Ties, partial(_said_of, names, _TIE_WORDS), room_for_answers, limits=limits)
        case asked.AcquaintanceQuestion():
            limits = {"answers": _for_each([], a_name, one_of(list(_YES_NO)))}
            return Form(Known, partial(_said_of, names, _YES_NO), room_for_answers, limits=limits)
        case asked.NewsQuestion():
            limits = {"answer": one_of(list(_YES_NO))}
            return Form(Heard, lambda reply: _meaning(reply.answer, _YES_NO), 30, limits=limits)
        case asked.PairQuestion():
            limits = {"answer": one_of(list(_YES_NO))}
            return Form(
                Heard, lambda r: float(bool(_meaning(r.answer, _YES_NO))), 30, limits=limits
            )
        case asked.RankQuestion():
            limits = {"ranking": {"items": a_name, **(exactly(len(menu)) if menu else {})}}
            return Form(Ranking, lambda r: _ranking(r, names), room_for_names, limits=limits)
        case asked.GroupQuestion():
            number = whole_number(1, len(menu)) if menu else {"type": "integer"}
            limits = {"group_numbers": _for_each(list(menu), a_name, number)}
            return Form(Groups, lambda r: _groups(r, names), room_for_answers, limits=limits)
        case asked.ScaleQuestion():
            limits = {"answer": whole_number(1, question.points)}
            return Form(Rating, lambda reply: reply.answer, 30, limits=limits)
        case _:
            return Form(Answer, lambda reply: reply.answer, 400)


def _for_each(keys: list[str], a_name: Schema, answer: Schema) -> Schema:
    """Build a schema with each answer beside its name, so that none slips to another person.

    With the names as keys, a server that enforces the schema cannot leave anyone out.
    """
    if keys:
        return record(dict.fromkeys(keys, answer))
    return {"type": "array", "items": record({"name": a_name, "answer": answer})}


def _recalled(question: asked.TieQuestion, reply: Names) -> dict[str, bool | None]:
    """Turn a list of recalled names into answers. Anyone who is not listed gets a no."""
    listed = {_person_meant(said, question) for said in reply.names}
    return {name: name in listed for name in question.names}


def _person_meant(said: str, question: asked.TieQuestion) -> str:
    """Resolve a name in a reply. It may be someone not asked about, or a word for nobody."""
    options = [*question.names, question.person, *question.unsampled, *_ME, *_NOBODY]
    try:
        meant = pick_person(said, options)
    except BadReplyError:
        raise BadReplyError(f"{said[:60]!r} is not one of the people in town") from None
    return question.persona.name if meant in _ME else meant


def _by_name(answers: Mapping[str, T] | list[_Named[T]], names: tuple[str, ...]) -> dict[str, T]:
    pairs = [(x.name, x.answer) for x in answers] if isinstance(answers, list) else answers.items()
    matched = {pick(name, names): value for name, value in pairs}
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
