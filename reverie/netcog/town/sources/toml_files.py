"""Reading the TOML and JSON files of a town, with errors that say where the mistake is."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from netcog.town.sources.problems import MISTAKES_SHOWN, Finding, MistakesError, SourceError
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.text_files import read_text

MAX_MEGABYTES = 5
MAX_JSON_MEGABYTES = 20
MAX_NAME_LENGTH = 80
MAX_MAP_SIDE = 1000
MAX_PEOPLE = 2000
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def checked_name(name: str) -> str:
    """The name of a person or a place, with its spacing tidied."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or _UNPRINTABLE.search(name):
        raise SourceError(f"a name needs 1 to {MAX_NAME_LENGTH} printable characters")
    if ":" in name or ";" in name:
        raise SourceError(
            f"'{name}' has a ':' or a ';', which divide addresses and statements. Remove it"
        )
    return name


Name = Annotated[str, AfterValidator(checked_name)]


def _as_a_key(typed: object) -> object:
    return "_".join(typed.casefold().split()) if isinstance(typed, str) else typed


AS_A_KEY = BeforeValidator(_as_a_key)
"""For one of a few fixed words, so that "Minimum wage" reads as minimum_wage."""


class TomlTable(BaseModel):
    """A TOML table. A key that we do not know is most likely a typo, so it is refused."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: object) -> object:
        known = cls.model_fields
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise SourceError(
                    f"unknown key '{key}'.{did_you_mean(key, known)} "
                    f"The keys here are {', '.join(known)}"
                )
        return table


Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model], *, max_megabytes: int = MAX_MEGABYTES) -> Model:
    return validated(path, toml_in(path, max_megabytes), model)


def toml_in(path: Path, max_megabytes: int = MAX_MEGABYTES) -> dict[str, Any]:
    text = read_text(path, max_megabytes=max_megabytes)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = _lookalike_at(text, str(error)) or "Check the quotes, commas and brackets there"
        raise NetcogError(f"{path} is not valid TOML: {error}. {fix}.") from error


def _lookalike_at(text: str, error: str) -> str:
    """Name the look-alike character at an error, such as a no-break space or a curly quote."""
    if place := re.search(r"line (\d+), column (\d+)", error):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not (found.isascii() or found.isalnum()):
            name = unicodedata.name(found, "special character").lower()
            return f"That is a {name} (U+{ord(found):04X}). Type a plain one in its place"
    return ""


def read_json(path: Path, model: type[Model], *, max_megabytes: int = MAX_JSON_MEGABYTES) -> Model:
    try:
        document = json.loads(read_text(path, max_megabytes=max_megabytes))
    except (ValueError, RecursionError) as error:
        raise NetcogError(
            f"{path} is not valid JSON: {error}. Correct it there, or restore the file."
        ) from error
    return validated(path, document, model)


def validated(path: Path, document: object, model: type[Model]) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise _located_mistakes(path, problems_in(error, document)) from error


def problems_in(error: ValidationError, document: object) -> list[tuple[str, str]]:
    """Return the place and the wording of each validation problem."""
    return [_describe(problem, document) for problem in error.errors()]


def mistakes_in(path: Path, problems: list[str]) -> NetcogError:
    return _located_mistakes(path, [("", problem) for problem in problems])


def _located_mistakes(path: Path, problems: list[tuple[str, str]]) -> NetcogError:
    lines = [f"{path}: {': '.join(filter(None, one))}." for one in problems[:MISTAKES_SHOWN]]
    if len(problems) > MISTAKES_SHOWN:
        lines.append(f"There are {len(problems) - MISTAKES_SHOWN} more mistakes in this file.")
    return MistakesError("\n".join(lines), (Finding(path, *one) for one in problems))


def refuse_repeats(names: Iterable[str], kind: str) -> None:
    seen = set()
    for name in names:
        if fold(name) in seen:
            raise SourceError(f"the {kind} '{name}' is there twice. Rename or remove one")
        seen.add(fold(name))


def _describe(problem: Mapping[str, Any], document: Any) -> tuple[str, str]:
    """Return a problem's place, such as "person 'Mei Lin', routine 3, chance", and wording."""
    place = ""
    for step in problem["loc"]:
        try:
            document = document[step]
        except (LookupError, TypeError):
            document = None
        if isinstance(step, int):
            name = document.get("name") if isinstance(document, dict) else None
            place += f" '{name}'" if name else f" {step + 1}"
        elif step != "[key]":
            place += f", {step}" if place else step
    if problem["type"] == "missing":
        message = "this is missing. Add it"
    elif problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] in ("model_type", "dict_type"):
        message = "this should be a table of keys and values"
    else:
        message = f"{problem['msg'].replace('Input', 'this', 1)} (found {problem['input']!r:.60})"
    return place, message
