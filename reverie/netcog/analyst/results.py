"""What a tool gives, and the check that a claim has no number but those."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from itertools import pairwise

from netcog_analysis.base.number_words import NUMBER_WORD

_FIGURE = re.compile(r"(?:(?<![\w.])-)?[^\W\d]*\.?\d(?:[\w:.,]*\w)?(?: ?%)?")
_SMALL_NUMBERS = tuple(
    "zero one two three four five six seven eight nine ten eleven twelve".split()
)
_AS_DIGITS = {word: str(n) for n, word in enumerate(_SMALL_NUMBERS)} | {"none": "0", "nobody": "0"}
_NO_COUNT = re.compile(r"\b(?:the one|one another|no one else)\b", re.IGNORECASE)
_FALL = re.compile(r"\b(?:fell|fall|lower|fewer|less|drop|decreas)", re.IGNORECASE)
_COUNT_OF_ROWS = re.compile(r"[A-Za-z ]+: \d+\.")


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
        claim = _NO_COUNT.sub(" ", _tidied(claim))
        if sign := next((c for c in claim if c.isnumeric() and not c.isascii()), None):
            return f"write '{sign}' in plain digits"
        is_a_fall = bool(_FALL.search(claim))
        for part, rows in self._by_subject(claim):
            # A count of rows is nobody's own number.
            note = "" if rows and _COUNT_OF_ROWS.match(self.note) else self.note
            source = " ".join([note, *self.header, *(x for row in rows or self.rows for x in row)])
            given, words = list(_figures(source)), re.findall(r"\w+", source.casefold())
            given += [one.removeprefix("-") for one in given if is_a_fall]
            for figure in _figures(part):
                if not any(_is_rounding(figure, one) for one in given):
                    return f"that result does not give {figure}{' in that row' * bool(rows)}"
            for word in filter(NUMBER_WORD.fullmatch, re.findall(r"[^\W\d_]+", part.casefold())):
                if word not in words and _AS_DIGITS.get(word) not in given:
                    return f"'{word}' stands for a number that the result does not give"
        return None

    def _by_subject(self, claim: str) -> Iterator[tuple[str, list[list[str]]]]:
        """Cut the claim at each name that heads a row. Each part comes with that name's rows."""
        heads = {row[0] for row in self.rows if any(map(str.isalpha, row[0]))}
        cuts = {
            found.start(): head
            for head in sorted(heads, key=len)
            for found in re.finditer(rf"\b{re.escape(head)}\b", claim, re.IGNORECASE)
        }
        for head in sorted(heads):
            for word in head.split() if head.istitle() else ():
                is_its_alone = sum(word in one.split() for one in heads) == 1
                if is_its_alone and (found := re.search(rf"\b{re.escape(word)}\b", claim)):
                    cuts.setdefault(found.start(), head)
        starts = sorted(cuts)
        if not starts:
            yield claim, []
        for start, (begin, end) in zip(
            starts, pairwise([0, *starts[1:], len(claim)]), strict=False
        ):
            yield claim[begin:end], [row for row in self.rows if row[0] == cuts[start]]


def _tidied(text: str) -> str:
    return re.sub(r"\u2212|(?<!\w)[\u2013\u2014](?=\d)", "-", unicodedata.normalize("NFKC", text))


def _figures(text: str) -> Iterator[str]:
    """Whole tokens, so that "r03" and "13:05" give no 3 and no 13."""
    for found in _FIGURE.findall(_tidied(text)):
        yield re.sub(r",(?=\d{3}(?!\d))| ", "", found).casefold()


def _is_rounding(figure: str, given: str) -> bool:
    """A rounding must keep two digits, or 0.51 would pass for 1."""
    try:
        stated, exact = Decimal(figure.removesuffix("%")), Decimal(given.removesuffix("%"))
        if figure.endswith("%") != given.endswith("%"):
            if not (figure.endswith("%") and abs(exact) <= 1):
                return False
            exact *= 100
        _, digits, exponent = stated.as_tuple()
        if "e" in figure or len(digits) < 2:
            return stated == exact
        return abs(stated - exact) * 2 <= Decimal(1).scaleb(int(exponent))
    except (InvalidOperation, ValueError):
        return figure == given
