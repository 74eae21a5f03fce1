"""What a tool gives, and the check that a claim has no number but those."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from netcog_analysis.base.number_words import NUMBER_WORD

_FIGURE = re.compile(r"(?:(?<![\w.])-)?[^\W\d]*\.?\d(?:[\w:.,]*\w)?(?: ?%)?")
_SMALL_NUMBERS = tuple(
    "zero one two three four five six seven eight nine ten eleven twelve".split()
)
_AS_DIGITS = {word: str(n) for n, word in enumerate(_SMALL_NUMBERS)} | {"none": "0", "nobody": "0"}


@dataclass
class Result:
    """It never repeats the model's own arguments, which could carry a number through a tool."""

    note: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    png_base64: str = ""
    is_refusal: bool = False
    """The call could not be done. Its note may repeat the arguments, so no claim can rest on it."""
    call: str = ""
    thought: str = ""

    def fault_in(self, claim: str) -> str | None:
        if self.is_refusal:
            return "that call failed, so it supports nothing"
        # A number must come from the row of whoever or whatever the claim is about.
        named = [row for row in self.rows if _is_named(row[0], claim)]
        source = " ".join(
            [self.note, *self.header, *(x for row in named or self.rows for x in row)]
        )
        given, words = list(_figures(source)), re.findall(r"\w+", source.casefold())
        if sign := next((c for c in _tidied(claim) if c.isnumeric() and not c.isascii()), None):
            return f"write '{sign}' in plain digits"
        for figure in _figures(claim):
            if not any(_is_rounding(figure, one) for one in given):
                return f"that result does not give {figure}{' in that row' * bool(named)}"
        for word in re.findall(r"[^\W\d_]+", claim.casefold()):
            if (
                NUMBER_WORD.fullmatch(word)
                and word not in words
                and _AS_DIGITS.get(word) not in given
            ):
                return f"'{word}' stands for a number that the result does not give"
        return None


def _is_named(cell: str, claim: str) -> bool:
    is_a_name = any(map(str.isalpha, cell))
    return is_a_name and bool(re.search(rf"\b{re.escape(cell)}\b", claim, re.IGNORECASE))


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def _figures(text: str) -> Iterator[str]:
    """Whole tokens, so that "r03" and "13:05" give no 3 and no 13."""
    for found in _FIGURE.findall(_tidied(text)):
        yield re.sub(r",(?=\d{3}(?!\d))| ", "", found).casefold()


def _is_rounding(figure: str, given: str) -> bool:
    try:
        stated, exact = Decimal(figure.removesuffix("%")), Decimal(given.removesuffix("%"))
        if figure.endswith("%") != given.endswith("%"):
            if not (figure.endswith("%") and abs(exact) <= 1):
                return False
            exact *= 100
        if "e" in figure or not stated:  # A small number must not pass for none at all.
            return stated == exact
        return abs(stated - exact) * 2 <= Decimal(1).scaleb(int(stated.as_tuple().exponent))
    except (InvalidOperation, ValueError):
        return figure == given
