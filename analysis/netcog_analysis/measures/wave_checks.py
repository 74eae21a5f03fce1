"""Checks that pass or fail, and those that show whether a wave's instruments worked."""

from collections.abc import Iterator
from dataclasses import dataclass

from netcog_analysis.base.vocabulary import (
    BRIDGE,
    CENTRALITY,
    COMMUNITY,
    COMMUNITY_COUNT,
    SELF_POSITION,
    TIE_QUESTIONS,
)
from netcog_analysis.data.waves import Wave

MOST_FAILED_SHARE = 0.2


@dataclass(frozen=True)
class Check:
    wanted: str
    found: str
    passed: bool

    @property
    def verdict(self) -> str:
        return "PASS" if self.passed else "FAIL"


def count_check(what: str, wanted: int, found: int) -> Check:
    return Check(f"{wanted:,} {what}", f"{found:,}", found == wanted)


def instrument_checks(wave: Wave) -> Iterator[Check]:
    """For each question type: everyone gave all their rows, and few of those failed."""
    n = len(wave.roster)
    rows_each = {
        **dict.fromkeys(TIE_QUESTIONS, n * (n - 1)),
        **dict.fromkeys((CENTRALITY, BRIDGE, COMMUNITY), n),
        **dict.fromkeys((SELF_POSITION, COMMUNITY_COUNT), 1),
    }
    for question, each in rows_each.items():
        rows = [row for own in wave.answers_to(question).values() for row in own]
        yield count_check(f"rows of {question}", n * each, len(rows))
        if rows:
            share = sum(row.is_fail_safe for row in rows) / len(rows)
            wanted = f"at most {MOST_FAILED_SHARE:.0%} of {question} fail-safe"
            yield Check(wanted, f"{share:.1%}", share <= MOST_FAILED_SHARE)
