"""Taking out the numbers that a bill has in its margin, which come out as part of each line."""

import re
from collections.abc import Iterator, Sequence

_AT_START = re.compile(r"^(\d{1,4})(?: |$)")
_AT_END = re.compile(r"(?:^| |(?<=[^\W\d]-)|(?<=[^\W\d][,;:.]))(\d{1,4})$")
_FURTHEST_APART = 8
"""In lines. Headings, headers and footers have no number."""

_Run = list[tuple[int, int]]
"""Lines whose numbers count up, as each one's index and number."""


def without_line_numbers(lines: Sequence[str]) -> list[str] | None:
    """The same lines, some perhaps empty. None if they are not numbered."""
    options = (
        (numbered, side)
        for side in (_AT_START, _AT_END)
        for numbered in (_every_line(lines, side), _every_fifth(lines, side))
    )
    numbered, side = max(options, key=lambda option: len(option[0]))
    if not numbered:
        return None
    return [side.sub("", line) if at in numbered else line for at, line in enumerate(lines)]


def _every_line(lines: Sequence[str], side: re.Pattern[str]) -> set[int]:
    runs = [run for run in _runs(lines, side, 1) if len(run) > (1 if run[0][1] == 1 else 2)]
    rests = [side.sub("", lines[at]) for run in runs for at, _ in run]
    # Numbered clauses count up too, but each begins a sentence. Numbered lines break anywhere.
    n_broken = sum(rest[:1].islower() or not rest for rest in rests)
    is_numbered = max(map(len, runs), default=0) >= 4 and 5 * n_broken >= len(rests)
    return {at for run in runs for at, _ in run} if is_numbered else set()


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
