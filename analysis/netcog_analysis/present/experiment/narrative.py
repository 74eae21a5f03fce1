"""A summary written by a model, with every number filled in from the tables.

The model writes one point about each test that it picks, with placeholders for numbers. Each
placeholder is filled from that test's row, together with the name of its arm. Text is refused if it
has a number word, or could attribute a number to another arm or outcome.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from netcog_analysis.base.number_words import NUMBER_WORD
from netcog_analysis.base.numbers import number, value
from netcog_analysis.base.table import Row
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.findings import interval, signed, verdict, with_unit
from netcog_analysis.present.report.page import Finding

PLACEHOLDERS = ("first", "second", "difference")
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(PLACEHOLDERS)})\}}")
_IN_ANY_SENTENCE = {"mean", "true", "recent", "talk", "between", "knows", "first", "second"}


@dataclass(frozen=True)
class Fact:
    """One test, as the model is shown it."""

    heading: str
    figures: Mapping[str, str]
    """What each placeholder becomes."""
    is_primary: bool
    others: frozenset[str]
    """The names of the arms, and the words that belong to other outcomes or settings."""

    def fault_in(self, text: str) -> str | None:
        """Return what is wrong with the text, worded for the model, or None if nothing is."""
        bare = unicodedata.normalize("NFKC", _PLACEHOLDER.sub(" ", text))
        if "{" in bare or "}" in bare:
            return f"use no placeholders but {', '.join(f'{{{one}}}' for one in PLACEHOLDERS)}"
        if sign := next((c for c in text if c.isnumeric() or c in "%\u2030"), None):
            return f"it has '{sign}'. Write no figure of your own, only placeholders"
        if word := next(filter(NUMBER_WORD.fullmatch, _words(bare)), None):
            return f"'{word}' stands for a number. Leave it out, or use a placeholder"
        if re.search(r"[\w+\u2212-]\{|\}[\w{]|\b(?:minus|negative|not) \{", text):
            return "a placeholder is joined to a word or a sign. Let it stand alone"
        spaced = f" {' '.join(_words(bare))} "
        if named := next((one for one in sorted(self.others) if f" {one} " in spaced), None):
            return (
                f"'{named}' names an arm or another outcome. Leave it out: each placeholder "
                "brings its own arm's name"
            )
        return None

    def filled(self, text: str) -> Finding:
        return Finding(self.heading, _PLACEHOLDER.sub(lambda match: self.figures[match[1]], text))


@dataclass(frozen=True)
class Narrative:
    mind: str
    points: Sequence[Finding] = ()
    problem: str = ""
    """Why the summary has no points."""


def facts_of(study: Study) -> dict[str, Fact]:
    """The tests of the last wave by an id, the primary ones first and then by p."""
    lasts = {test["wave"] for test in study.primary_tests}
    tests = [test for test in study.tests if test["wave"] in lasts and test["n_replicates"]]
    tests = [test for test in tests if not study.outcomes[str(test["outcome"])].is_baseline]
    tests.sort(key=lambda test: (not test["is_primary"], value(test, "p")))
    names = [*(str(test["outcome"]) for test in tests), *map(study.setting, tests)]
    vocabulary = {word for word in _words(" ".join(names)) if len(word) > 2} - _IN_ANY_SENTENCE
    vocabulary.update(" ".join(_words(arm)) for arm in study.design.arms)
    return {
        f"T{place}": _fact(study, test, vocabulary) for place, test in enumerate(tests, start=1)
    }


def _fact(study: Study, test: Row, vocabulary: Iterable[str]) -> Fact:
    outcome, contrast = study.outcomes[str(test["outcome"])], study.contrast_of(test)
    ends = "" if test["ci_low"] is None else f" (95% interval {interval(test)})"
    figures = (
        f"{number(test, 'mean_arm')} in {contrast.arm}",
        f"{number(test, 'mean_against')} in {contrast.against}",
        f"{signed(test, 'estimate')} for {contrast.arm} against {contrast.against}{ends}",
    )
    own = set(_words(f"{outcome.name} {outcome.label} {study.setting(test)}"))
    kind = "" if test["is_primary"] else " (exploratory)"
    return Fact(
        f"{with_unit(outcome)}, {study.label(test)}: {verdict(study, test)}{kind}.",
        dict(zip(PLACEHOLDERS, figures, strict=True)),
        bool(test["is_primary"]),
        frozenset(vocabulary) - own,
    )


def _words(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\W_]+", text.casefold()))
