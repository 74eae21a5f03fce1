"""Finding a model's quotation in a document."""

import re
from bisect import bisect_right
from itertools import accumulate

from netcog.scenario.passages import Document, Passage

_FEWEST_LETTERS = 12
# Typesetting changes spaces, hyphens and quotation marks, but not the marks within a number.
_IGNORED = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[^\w.,%$\xa3\u20ac]|_")


class Concordance:
    def __init__(self, document: Document, passages: list[Passage]) -> None:
        self._document, self._passages = document, passages
        # A quotation that runs over several clauses may have their numbers, or leave them out.
        self._readings = [
            ("".join(texts), [0, *accumulate(map(len, texts))])
            for texts in (
                [_letters(one.as_written) for one in passages],
                [_letters(one.text) for one in passages],
            )
        ]

    def find(self, quote: str) -> tuple[str, str] | None:
        """Find a quote. Return its whole sentences, so that no "not" is lost, and its source."""
        wanted = _letters(quote)
        for text, starts in self._readings if len(wanted) >= _FEWEST_LETTERS else ():
            if (at := text.find(wanted)) >= 0:
                first, end = (bisect_right(starts, i) for i in (at, at + len(wanted) - 1))
                found = self._passages[first - 1 : end]
                return " ".join(one.as_written for one in found), self._document.source_of(found)
        return None


def _letters(text: str) -> str:
    return _IGNORED.sub("", text.casefold())
