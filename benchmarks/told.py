"""How well the text matcher finds the ties that a line of speech tells of.

The development and held-out lines in data/ were written and labelled by a language model (Claude)
that had not seen the matcher. The matcher was made with the development file in view, and never
with the others. The lived lines are SmolLM3-3B's, from the morning and the control arm of the
recorded study. Claude labelled them before the matcher was run on them.
"""

import csv
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path

from scipy.stats import binomtest

from netcog.town.text.relations import named_in
from netcog.town.text.stated_ties import Tie, ties_told

DATA = Path(__file__).parent / "data"
KINDS = ("talk", "bond")

Line = dict[str, str]
Matcher = Callable[[Line, list[str]], Iterable[Tie]]


def by_words(line: Line, roster: list[str]) -> Iterable[Tie]:
    return ties_told(line["text"], roster, speaker=line["speaker"], listener=line["listener"])


def by_names_alone(line: Line, roster: list[str]) -> Iterable[Tie]:
    """The baseline: whoever is named is tied, in both ways, to the speaker and to the others."""
    people = {line["speaker"], *named_in(line["text"], roster)} - {line["listener"]}
    return ((kind, pair) for kind in KINDS for pair in combinations(sorted(people), 2))


def labelled(line: Line) -> set[Tie]:
    ends = ((kind, pair.split("+")) for kind in KINDS for pair in line[kind].split(";") if pair)
    return {(kind, (min(pair), max(pair))) for kind, pair in ends}


def share(part: int, whole: int) -> str:
    if not whole:
        return "undefined (0 of 0)"
    low, high = binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part / whole:.2f} ({low:.2f} to {high:.2f}; {part} of {whole})"


def main() -> None:
    print("| Lines | Matcher | Precision | Recall |\n|---|---|---|---|")
    for name in ("development", "held_out", "lived"):
        with (DATA / f"told_{name}.csv").open(encoding="utf-8", newline="") as file:
            lines = list(csv.DictReader(file))
        roster = sorted({line[role] for line in lines for role in ("speaker", "listener")})
        true = {(row, tie) for row, line in enumerate(lines) for tie in labelled(line)}
        for matcher in (by_words, by_names_alone):
            found = {(row, tie) for row, line in enumerate(lines) for tie in matcher(line, roster)}
            right = len(found & true)
            scores = f"{share(right, len(found))} | {share(right, len(true))}"
            print(f"| {name} | {matcher.__name__} | {scores} |")


if __name__ == "__main__":
    main()
