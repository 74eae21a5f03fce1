"""A wave's replies as the rows of its files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from netcog.minds.survey_questions import (
    AcquaintanceQuestion,
    GroupQuestion,
    NewsQuestion,
    OpenQuestion,
    PairQuestion,
    RankQuestion,
    SurveyQuestion,
    TieQuestion,
)
from netcog.survey.instruments import INSTRUMENTS, Instrument
from netcog_analysis.base.vocabulary import ACQUAINTANCE, NEWS_PREFIX
from netcog_analysis.data.reading_check import ReadingResult

_GROUP_COUNT_SUFFIX = "_n_groups"


class AnswerRow(NamedTuple):
    """A row of the wave's CSV, after the wave's own three columns."""

    respondent: str
    question_type: str
    target_j: str | None
    target: str | None
    value: int | None
    is_fail_safe: int


Probability = tuple[str, str, str, str, float | None, int]
_Row = TypeVar("_Row", AnswerRow, Probability)


@dataclass
class Answers:
    """A wave's answers. A failed question still gets its rows, empty and flagged."""

    texts: list[tuple[str, str, str | None, int]] = field(default_factory=list)
    n_questions: int = 0
    n_failed: int = 0
    reading: ReadingResult | None = None
    always_failed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The faults of each instrument that got no usable answer."""
    _rows: list[AnswerRow] = field(default_factory=list)
    _probabilities: list[Probability] = field(default_factory=list)

    def add(self, question: SurveyQuestion[Any], reply: Any | None) -> None:
        who, kind, failed = question.persona.name, question.instrument, int(reply is None)
        self.n_questions += 1
        self.n_failed += failed
        if isinstance(question, OpenQuestion):
            self.texts.append((who, kind, reply, failed))
        elif isinstance(question, PairQuestion):
            a, b = sorted(question.names)
            self._probabilities.append((who, kind, a, b, reply, failed))
            value = None if reply is None else int(reply > 0.5)
            self._rows += [AnswerRow(who, kind, *ends, value, failed) for ends in ((a, b), (b, a))]
        elif isinstance(question, NewsQuestion):
            value = None if reply is None else int(reply)
            self._rows.append(
                AnswerRow(who, NEWS_PREFIX + question.label, None, None, value, failed)
            )
        else:
            self._rows += _rows_for(question, reply)

    @cached_property
    def rows(self) -> list[AnswerRow]:
        """The rows, with ties sorted by `target_j` and `target`. Read it after the last add."""
        blocks = _in_blocks(self._rows)
        return [row for block in blocks for row in sorted(block, key=_place_in_block)]

    @cached_property
    def probabilities(self) -> list[Probability]:
        return [row for block in _in_blocks(self._probabilities) for row in block]

    def digest(self) -> str:
        return sha256(json.dumps([self.rows, self.probabilities, self.texts]).encode()).hexdigest()


def _in_blocks(rows: Iterable[_Row]) -> Iterable[list[_Row]]:
    """Group rows by respondent and question type, in the order in which each was first asked."""
    blocks: dict[tuple[str, str], list[_Row]] = {}
    for row in rows:
        blocks.setdefault((row[0], row[1]), []).append(row)
    return blocks.values()


def _place_in_block(row: AnswerRow) -> tuple[str | None, ...]:
    return (row.target_j, row.target) if row.target_j or row.question_type == ACQUAINTANCE else ()


def _rows_for(question: SurveyQuestion[Any], reply: Any | None) -> Iterator[AnswerRow]:
    def row(target: str | None, value: int | None, suffix: str = "") -> AnswerRow:
        about = question.person if isinstance(question, TieQuestion) else None
        kind = question.instrument + suffix
        return AnswerRow(question.persona.name, kind, about, target, value, int(reply is None))

    if not isinstance(question, TieQuestion | AcquaintanceQuestion | RankQuestion | GroupQuestion):
        yield row(None, reply)
    elif reply is None:
        yield from (row(name, None) for name in sorted(question.names))
    elif isinstance(question, TieQuestion | AcquaintanceQuestion):
        for name in sorted(question.names):
            yield row(name, None if reply[name] is None else int(reply[name]))
    elif isinstance(question, RankQuestion):
        yield from (row(name, rank) for rank, name in enumerate(reply, start=1))
    else:
        for number, group in enumerate(reply, start=1):
            yield from (row(name, number) for name in group)
    if isinstance(question, GroupQuestion):
        yield row(None, None if reply is None else len(reply), _GROUP_COUNT_SUFFIX)


def row_counts(rows: Sequence[AnswerRow], instruments: Sequence[Instrument]) -> dict[str, int]:
    """Return the meta file's row counts, including the standard types that were not asked."""
    by_type = Counter(row.question_type.partition(":")[0] for row in rows)
    types = [
        instrument.name.partition(":")[0] + suffix
        for instrument in (*INSTRUMENTS, *instruments)
        for suffix in (("", _GROUP_COUNT_SUFFIX) if instrument.form == "group" else ("",))
        if instrument.form != "open"
    ]
    return {
        "n_rows": len(rows),
        **{f"n_{name}": by_type[name] for name in types},
        "n_fail_safe": sum(row.is_fail_safe for row in rows),
    }
