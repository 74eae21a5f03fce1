"""A user's own instruments, declared in TOML."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from netcog.survey.instruments import BUILT_IN, Form, Instrument, layer_instruments
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import TomlTable, read_toml, refuse_repeats
from netcog_analysis.base.errors import did_you_mean
from netcog_analysis.base.vocabulary import TRUTHS

_SLOT = re.compile(r"\{+\s*(\w*)\s*\}+")
_Wording = Annotated[str, Field(min_length=1, max_length=2000)]
_Folded = BeforeValidator(lambda text: text.strip().casefold() if isinstance(text, str) else text)


class _Declared(TomlTable):
    name: Annotated[str, _Folded]
    form: Annotated[Form, _Folded]
    question: _Wording
    pair_question: _Wording | None = None
    query: _Wording | None = None
    points: Annotated[int, Field(ge=2, le=100)] | None = None
    directed: bool = False
    truth: Annotated[str, _Folded] = ""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", self.name) or self.name.endswith("_n_groups"):
            raise SourceError("name it with up to 60 of a to z, 0 to 9 and '_', as in asks_advice")
        if self.name in (instrument.name for instrument in BUILT_IN):
            raise SourceError(f"'{self.name}' is a built-in instrument. Choose another name")
        is_tie = self.form == "tie"
        if (self.pair_question and not is_tie) or (self.points and self.form != "scale"):
            raise SourceError("pair_question belongs to the form tie, and points to scale")
        if (self.directed or self.truth) and not is_tie:
            raise SourceError("directed and truth belong to the form tie")
        if self.truth not in ("", *TRUTHS):
            known = [*TRUTHS, *(one.name for one in layer_instruments())]
            if self.truth not in known:
                hint = did_you_mean(self.truth, known)
                raise SourceError(f"the truth is one of {', '.join(known)}.{hint} Or leave it out")
            if not self.directed:
                raise SourceError(f"the ties of {self.truth} have a direction. Add directed = true")
        if self.directed and self.pair_question:
            raise SourceError("a pair is asked about once, in no direction. Remove pair_question")
        _check_slots("question", self.question, {"person"} if is_tie else set())
        _check_slots("pair_question", self.pair_question, {"person", "other"})
        _check_slots("query", self.query, {"person"} if is_tie else set())
        return self


class _File(TomlTable):
    instrument: Annotated[list[_Declared], Field(min_length=1, max_length=50)]

    @model_validator(mode="after")
    def _has_no_repeats(self) -> Self:
        refuse_repeats([declared.name for declared in self.instrument], "instrument")
        return self


def _check_slots(key: str, text: str | None, wanted: set[str]) -> None:
    if text is not None and set(_SLOT.findall(text)) != wanted:
        slots = " and ".join(f"{{{slot}}}" for slot in sorted(wanted, reverse=True))
        raise SourceError(f"{key} must have {f'just the slots {slots}' if slots else 'no slots'}")


def read_instruments(path: Path) -> tuple[Instrument, ...]:
    def tidy(text: str | None) -> str:
        return _SLOT.sub(r"{\1}", text or "").strip()

    return tuple(
        Instrument(
            name=declared.name,
            form=declared.form,
            prompt_file=f"custom_{declared.form}.txt",
            query=tidy(declared.query or declared.question),
            points=declared.points or Instrument.points,
            question=tidy(declared.question),
            pair_question=tidy(declared.pair_question),
            is_directed=declared.directed,
            truth=declared.truth,
        )
        for declared in read_toml(path, _File).instrument
    )
