"""From a document's lines to its headings and sentences, each with its place."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal

MOST_CHARACTERS = 1_000_000
LONGEST_PASSAGE = 1000
_LONGEST_HEADING = 120

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Word draws bullets from a symbol font, whose characters are in the private-use area.
_BULLETS = dict.fromkeys((0x7F, 0xF0A7, 0xF0B7, 0xF0D8), "\u2022")
_RESPELT = _LIGATURES | _BULLETS | dict.fromkeys(map(ord, "\xad\u200b\ufeff"), "")
_MARKER = re.compile(
    r"(?:[\u2022\u25aa\u25a0\u25cf\u25e6\u2023\xb7] ?|[-*+\u2013\u2014] "
    r"|(?:(?:section|sec\.|article|clause|\xa7) ?\d{1,4}[a-z]?(?:\.\d+)*(?:[.:)]| [-\u2013\u2014])"
    r"|\d{1,3}(?:\.\d{1,3})+\.?(?= (?-i:[^a-z]))|\d{1,3}[.)]|\(\d{1,3}\)"
    r"|\(?(?:[a-z]|[ivx]{2,4})\)|(?-i:[a-z]|[ivx]{2,4})\.) )+",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"(?:[.:;!?\u3002\uff1a\uff1b]|[;,] (?:and|or))[\"')\u2019\u201d]?$")
_STOP = re.compile(r"[.!?][\"')\u2019\u201d]? (?=[^a-z\d])|[\u3002\uff01\uff1f]")
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|No|Art|Sec|Ltd|Inc|vs|approx)$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


@dataclass(frozen=True)
class Line:
    text: str
    number: int
    """The page number in a PDF, the second in a recording, or else the line number."""
    is_apart: bool = False
    """Whether the layout shows that a paragraph begins here."""
    is_short: bool = False
    is_heading: bool = False
    is_listed: bool = False
    """Whether markup puts the line in a list."""


@dataclass(frozen=True)
class Passage:
    text: str
    first: int
    last: int
    role: Literal["heading", "item", "opening", "sequel"]
    """"item" starts a clause or bullet, "opening" a paragraph. "sequel" is any other sentence."""
    marker: str = ""
    """The number or bullet before it."""

    @property
    def as_written(self) -> str:
        return f"{self.marker} {self.text}".strip()


@dataclass(frozen=True)
class Document:
    path: Path
    unit: Literal["page", "line", "time"]
    passages: list[Passage]
    notes: tuple[str, ...] = ()
    """What could not be read."""

    def source_of(self, passages: Sequence[Passage]) -> str:
        first, last = passages[0].first, passages[-1].last
        if self.unit == "time":
            return f"{self.path.name}, at {timedelta(seconds=first)}"
        place = f" {first}" if first == last else f"s {first}-{last}"
        return f"{self.path.name}, {self.unit}{place}"


def tidy(text: str) -> str:
    text = re.sub("\xad$", "-", text.rstrip()).translate(_RESPELT)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def marker_style(text: str) -> str:
    """Return the style of a text's list marker, such as "(a)" or "0.0", or "" if it has none."""
    marker = found[0].strip() if (found := _MARKER.match(text)) else ""
    return re.sub(r"\d+", "0", re.sub(r"[a-z]+", "a", marker))


def passages_in(lines: Sequence[Line]) -> list[Passage]:
    words = {word for line in lines for word in _whole_words(line.text)}
    passages: list[Passage] = []
    for paragraph, is_heading in _paragraphs(lines):
        pieces = [*(_joinable(a.text, b.text, words) for a, b in pairwise(paragraph))]
        text, starts = "".join(pieces) + paragraph[-1].text, [0, *accumulate(map(len, pieces))]
        marker = found[0] if (found := _MARKER.match(text)) else ""
        spans = [(len(marker), len(text))] if is_heading else _sentences(text, len(marker))
        for start, end in spans:
            first, last = (paragraph[bisect_right(starts, i) - 1].number for i in (start, end - 1))
            sentence = text[start:end].strip()
            if start > len(marker):
                passages.append(Passage(sentence, first, last, "sequel"))
            elif is_heading and len(sentence) <= LONGEST_PASSAGE:
                passages.append(Passage(sentence, first, last, "heading", marker.strip()))
            else:
                role: Literal["item", "opening"] = "item" if marker else "opening"
                passages.append(Passage(sentence, first, last, role, marker.strip()))
    return [one for one in passages if any(map(str.isalnum, one.text))]


def _paragraphs(lines: Sequence[Line]) -> Iterator[tuple[list[Line], bool]]:
    paragraph: list[Line] = []
    is_heading = False
    edge = Line("", 0, is_apart=True)
    for before, line, following in zip([edge, *lines], lines, [*lines[1:], edge], strict=False):
        if not paragraph:
            is_guessed = not line.is_listed and _stands_as_heading(before, line, following)
            is_heading = line.is_heading or is_guessed
        paragraph.append(line)
        is_closed = bool(_CLOSED.search(line.text))
        # A wrapped line may well begin with "2." or a dash, but not after a finished one.
        is_item = _MARKER.match(following.text) and (
            is_closed or line.is_short or _MARKER.match(line.text)
        )
        is_over = is_heading != following.is_heading or (is_heading and not line.is_heading)
        if following.is_apart or is_item or is_over or (is_closed and line.is_short):
            yield paragraph, is_heading
            paragraph = []


def _stands_as_heading(before: Line, line: Line, following: Line) -> bool:
    """Whether a line is a heading: a few words, no full stop, and not continued on the next."""
    style = marker_style(line.text)
    beside = (marker_style(before.text), marker_style(following.text))
    # A numbered line may be a heading, unless it is long or next to one numbered like it.
    is_listed = style and ("0" not in style or style in beside or len(line.text.split()) > 6)
    is_followed = following.is_apart or (line.is_short and not following.text[:1].islower())
    is_brief = len(line.text) <= _LONGEST_HEADING and len(line.text.split()) <= 12
    return is_brief and is_followed and not (is_listed or _CLOSED.search(line.text.rstrip(",")))


def _whole_words(line: str) -> list[str]:
    return _WORD.findall(line.casefold())[1 : -1 if line.endswith("-") else None]


def _joinable(line: str, following: str, words: set[str]) -> str:
    """Prepare a line for joining. The document's other words decide if a final hyphen stays."""
    head = re.search(r"(\w{1,40})-$", line[-41:])
    if head is None:
        return f"{line} "
    if not (head[1].isalpha() and following[0].islower()):
        return line
    left, right = head[1].casefold(), re.split(r"\W", following.casefold(), maxsplit=1)[0]
    is_compound = f"{left}-{right}" in words or (len(left) > 2 and {left, right} <= words)
    return line if is_compound and left + right not in words else line[:-1]


def _sentences(text: str, start: int) -> Iterator[tuple[int, int]]:
    stops = (
        stop.end()
        for stop in _STOP.finditer(text, start)
        if not _ABBREVIATION.search(text, max(stop.start() - 7, 0), stop.start())
    )
    for end in (*stops, len(text)):
        while end - start > LONGEST_PASSAGE:
            limit = start + LONGEST_PASSAGE
            cut = text.rfind(" ", start + 1, limit) + 1 or limit
            yield start, cut
            start = cut
        if end > start:
            yield start, end
        start = end
