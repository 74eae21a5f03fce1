"""Removing a bill's margin line numbers, which text extraction mixes into each line."""

import re
from collections.abc import Iterator, Sequence

# Some legislatures write "line 7", or put the page first, as in 2.7 and 2-7.
_AT_START = re.compile(r"^(?:line |\d{1,3}[.-])?(\d{1,4})(?: |$)")
_AT_END = re.compile(r"(?:^| |(?<=[^\W\d]-)|(?<=[^\W\d][,;:.]))(\d{1,4})$")
_DOTTED = re.compile(r"^(\d{1,3})\.(?: |$)")
_CANNOT_END_ITEM = re.compile(r"(?:[^\W\d]-|\b(?:an?|the|of|to|in|by|for|than|that|which|any))$")
_UNFINISHED = re.compile(r"[^\W\d][-,]?$")
_FIRST_YEAR, _SHORTEST_LINE = 1000, 25
_FURTHEST_APART = 8
"""The widest gap, in lines, between numbered lines. Headings and footers have no number."""

_Run = list[tuple[int, int]]
"""Lines whose numbers count up, as each one's index and number."""


def without_line_numbers(lines: Sequence[str]) -> list[str] | None:
    """Strip the line numbers, which may leave lines empty. Return None if there are none."""
    options = (
        (numbered, side)
        for side in (_AT_START, _AT_END, _DOTTED)
        for numbered in (_every_line(lines, side), _every_fifth(lines, side))
    )
    numbered, side = max(options, key=lambda option: len(option[0]))
    if not numbered:
        return None
    return [side.sub("", line) if at in numbered else line for at, line in enumerate(lines)]


def _every_line(lines: Sequence[str], side: re.Pattern[str]) -> set[int]:
    runs = [run for run in _runs(lines, side, 1) if run[0][1] < _FIRST_YEAR]
    long = [run for run in runs if len(run) > (1 if run[0][1] == 1 else 2)]
    texts = [[side.sub("", lines[at]) for at, _ in run] for run in long]
    if side is _DOTTED:
        texts = [of_run for of_run in texts if not _may_be_list(of_run)]
    if not any(map(_is_of_lines, texts)):
        return set()
    numbered = {at for run in long for at, _ in run}
    # The last page may have one line only.
    ending = range(max(numbered), max(numbered) + _FURTHEST_APART) if side is _AT_START else ()
    return numbered | {run[0][0] for run in runs if run[0][1] == 1 and run[0][0] in ending}


def _is_of_lines(texts: Sequence[str]) -> bool:
    """Whether numbered texts are wrapped lines, which unlike clauses break in mid-sentence."""
    if not any(texts):
        return len(texts) >= 5
    openings = [re.sub(r"[\W\d]", "", text)[:4] for text in texts]
    n_broken = sum(
        bool(len(before) >= _SHORTEST_LINE and _UNFINISHED.search(before)) and opening[:1].islower()
        for before, opening in zip(texts, openings[1:], strict=False)
    )
    are_alike = 2 * len(set(openings)) <= len(texts) <= 30
    return len(texts) >= 4 and 4 * n_broken >= len(texts) and not are_alike


def _may_be_list(texts: Sequence[str]) -> bool:
    """Whether numbered texts may be list items, which rarely stop in mid-phrase."""
    return sum(bool(_CANNOT_END_ITEM.search(text)) for text in texts) < max(2, len(texts) / 8)


def _every_fifth(lines: Sequence[str], side: re.Pattern[str]) -> set[int]:
    runs = [run for run in _runs(lines, side, 5) if run[0][1] == 5]
    # A table of fees may count in fives too, but from one line to the next.
    spaced = [run for run in runs if len(run) > 1 and run[-1][0] - run[0][0] >= 4 * (len(run) - 1)]
    is_numbered = max(map(len, spaced), default=0) >= 3
    return {at for run in spaced for at, _ in run} if is_numbered else set()


def _runs(lines: Sequence[str], side: re.Pattern[str], step: int) -> Iterator[_Run]:
    awaiting: dict[int, _Run] = {}
    for at, line in enumerate(lines):
        if not (found := side.search(line)):
            continue
        number = int(found[1])
        run = awaiting.pop(number, [])
        if run and at - run[-1][0] > step * _FURTHEST_APART:
            yield run
            run = []
        if earlier := awaiting.get(number + step):
            yield earlier
        awaiting[number + step] = [*run, (at, number)]
    yield from awaiting.values()
