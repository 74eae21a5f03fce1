"""From a model's text to one whole JSON object, and from its words to our options."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NoReturn, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError

from netcog.minds.llm.calls import Completion
from netcog.town.text.relations import fold

Model = TypeVar("Model", bound=BaseModel)

CUT_OFF = "it was cut off before the end, so be briefer"
NOT_ANSWERED = {"refused": "it was refused", "rejected": "the server rejected the request"}
_ECHO_LENGTH = 60
_LONGEST_TEXT = 2000
_LONGEST_REFUSAL = 420
_OBJECT_START = re.compile(r"""\{\s*["'}]""")
_LOOP = re.compile(r"(\b\w.{1,60}?)\1{5}")
# Narrow on purpose: a resident may well speak "as an AI researcher", or decline to help a friend.
_OUT_OF_ROLE = re.compile(
    r"\b(?:as|i'm|i am) (?:just |only )?(?:an ai|a(?: large)? language model)"
    r"(?:[,.]| i | language model| model| assistant| and |$)"
    r"|\bi (?:can't|cannot|won't|am unable to) "
    r"(?:role-?\s?play|\w+ (?:with )?(?:that|this) request)"
    r"|^i'm sorry, but i (?:can't|cannot) (?:help|assist) with that\.?$"
)


class BadReplyError(Exception):
    """An unusable reply. The message names the fault, and is sent back to the model."""


def parse(completion: Completion, prompt: str, model: type[Model]) -> Model:
    try:
        return model.model_validate(_only_object(_answer_text(completion, prompt)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80]
        problem = first["msg"].removeprefix("Value error, ")
        raise BadReplyError(f"'{place}': {problem[:1].lower()}{problem[1:]}") from None


def check_stop(completion: Completion) -> None:
    if completion.stop == "cut off":
        raise BadReplyError(CUT_OFF)
    if completion.stop in NOT_ANSWERED:
        words = " ".join(completion.text.split())[:_LONGEST_REFUSAL]
        raise BadReplyError(NOT_ANSWERED[completion.stop] + (f" ({words})" if words else ""))


def _answer_text(completion: Completion, prompt: str) -> str:
    check_stop(completion)
    # Strip thinking first, since it may hold draft answers. Its opening tag may be missing.
    text = completion.text.rpartition("</think>")[2].strip()
    if "<think>" in text:
        raise BadReplyError(CUT_OFF)
    if text in ("", "null"):
        raise BadReplyError("it was empty")
    if len(prompt) >= _ECHO_LENGTH and prompt[:_ECHO_LENGTH] in text:
        raise BadReplyError("it repeated the question")
    return text


def _only_object(text: str) -> dict[str, Any]:
    """Parse the one JSON object in a text, ignoring what is round it. Never repair it."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_without_repeats, parse_constant=_not_a_number, strict=False
    )
    found: list[dict[str, Any]] = []
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise BadReplyError("its JSON was broken or incomplete") from None
        if value not in found:
            found.append(value)
    if not found:
        is_refusal = _OUT_OF_ROLE.search(fold(text))
        raise BadReplyError("it was a refusal" if is_refusal else "it had no JSON object")
    if len(found) > 1:
        raise BadReplyError("it had more than one JSON object")
    return found[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise BadReplyError(f"{key[:40]!r} appears twice")
        fields[key] = value
    return fields


def _not_a_number(name: str) -> NoReturn:
    raise BadReplyError(f"{name} is not a number")


def pick(said: str, options: Iterable[str]) -> str:
    """The one option meant, allowing for case, quotes and spacing. Never a substring test."""
    offered = list(options)
    if said in offered:
        return said
    matches = [option for option in offered if _bare(option) == _bare(said)]
    if len(matches) != 1:
        raise BadReplyError(f"{said[:60]!r} is not one of the choices given")
    return matches[0]


def pick_person(said: str, names: Sequence[str]) -> str:
    """As `pick`, where a first name will do if only one of them has it."""
    bearers = [name for name in names if _bare(name).split()[0] == _bare(said)]
    return bearers[0] if len(bearers) == 1 and said not in names else pick(said, names)


def _bare(text: str) -> str:
    return re.sub(r" ?: ?", " ", fold(text).strip(" \"'`*.\u201c\u201d\u2018"))


def _prose(text: str) -> str:
    tidy = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if not any(character.isalnum() for character in tidy):
        raise ValueError("it has no words")
    if len(tidy) > _LONGEST_TEXT:
        raise ValueError("it is far too long")
    if _LOOP.search(tidy):
        raise ValueError("it repeats itself")
    if _OUT_OF_ROLE.search(fold(tidy)):
        raise ValueError("it steps out of the role")
    if tidy == "<text>":
        raise ValueError("it is the placeholder")
    return tidy


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


Prose = Annotated[str, AfterValidator(_prose)]
"""Free text that may enter a memory: one printable line, with no loop and no refusal."""
NOT_BOOLEAN = BeforeValidator(_not_boolean)
"""Rejects booleans. Put it after any bounds, or pydantic leaves them out of the schema."""
Whole = Annotated[int, NOT_BOOLEAN]
