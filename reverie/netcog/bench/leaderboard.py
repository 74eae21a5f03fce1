"""Several results side by side, and tested against each other town by town."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from netcog.bench.card import LIMITS
from netcog.bench.results import read_result
from netcog.bench.scores import LABELS, OVERALL, Scores, in_words, score_of
from netcog.bench.stimuli import READING, VERSION
from netcog.bench.taking import stand_in_answers
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.numbers import (
    count,
    estimate_text,
    interval_text,
    is_significant,
    p_value,
)
from netcog_analysis.base.output import write_text
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import has_language_model
from netcog_analysis.experiment.design import fewest_to_reject
from netcog_analysis.present.report import page
from netcog_analysis.stats.holm_and_power import holm

MOST_RESULTS = 30
_SCORE_COLUMNS = {
    "label": "The mind",
    "is_baseline": "1 if it is not a language model",
    "measure": "The ability",
    "value": "Its score, where 0 is chance and 1 is the truth",
    "ci_low": "Lower end of its 95% interval over towns",
    "ci_high": "Upper end of that interval",
}
_TEST_COLUMNS = {
    "mind": "The mind with the higher overall score",
    "against": "The other",
    "n_towns": "Towns in which both have an overall score",
    "estimate": "The mean difference in those towns",
    "ci_low": "Lower end of its 95% interval",
    "ci_high": "Upper end of that interval",
    "p": "Of the two-sided sign-flip test over towns",
    "p_holm": "After Holm's correction over this table",
}


class Leaderboard:
    def __init__(self, paths: Sequence[Path]) -> None:
        if len(paths) > MOST_RESULTS:
            raise NetcogError(f"Give at most {MOST_RESULTS} results, not {len(paths)}.")
        results = [read_result(path.expanduser()) for path in paths]
        self.notes: list[str] = []
        is_quick = any(one.is_quick for one in results)
        if is_quick and not all(one.is_quick for one in results):
            self.notes.append("Some results are quick, so all are scored on the quick questions.")
        is_mixed = len({x.by_probability for x in results if has_language_model(x.mind)}) > 1
        if is_mixed:
            self.notes.append("Some models answered in words, so all answers count as yes or no.")
        baselines = {name: stand_in_answers(name, is_quick=is_quick) for name in ("exposed", "ego")}
        entries, seen = {}, Counter[str]()
        self._is_model: dict[str, bool] = {}
        for result in results:
            seen[result.mind] += 1
            label = result.mind + f" ({seen[result.mind]})" * (seen[result.mind] > 1)
            answers = {id_: result.answers[id_] for id_ in baselines["ego"]}
            entries[label] = Scores(in_words(answers) if is_mixed else answers)
            self._is_model[label] = has_language_model(result.mind)
            self.notes += _warnings(label, entries[label])
        everyone = {name: Scores(answers) for name, answers in baselines.items()} | entries
        order = sorted(everyone, key=lambda label: -(everyone[label].of(OVERALL).value or 0))
        self.scores = {label: everyone[label] for label in order}
        self.tests = self._tested([label for label in order if label in entries])
        n_towns = max((count(row, "n_towns") for row in self.tests), default=0)
        self._can_reject = n_towns >= fewest_to_reject(len(self.tests))
        if self.tests and not self._can_reject:
            self.notes.append("With so few towns no test can reject. Take the full benchmark.")
        stand_ins = ", ".join(label for label in order if not self._is_model.get(label))
        self.notes.append(f"These are for reference, and no language models: {stand_ins}.")

    def _tested(self, labels: Sequence[str]) -> list[Row]:
        rows: list[dict[str, Any]] = []
        for label, other in combinations(labels, 2):
            one, theirs = (self.scores[each].by_town(OVERALL) for each in (label, other))
            differences = [one[town] - theirs[town] for town in one if town in theirs]
            found = score_of(differences, limit=2)
            cells = (label, other, len(differences), found.value, found.low, found.high, found.p)
            rows.append(dict(zip(_TEST_COLUMNS, cells, strict=False)))
        adjusted = holm([1 if row["p"] is None else row["p"] for row in rows])
        return [row | {"p_holm": p} for row, p in zip(rows, adjusted, strict=True)]

    def rows(self) -> list[Row]:
        return [
            {
                "label": label,
                "is_baseline": int(not self._is_model.get(label)),
                "measure": key,
                "value": found.value,
                "ci_low": found.low,
                "ci_high": found.high,
            }
            for label, scores in self.scores.items()
            for key in LABELS
            for found in [scores.of(key)]
        ]

    def grids(self) -> list[page.Grid]:
        otherwise = "no difference is shown" if self._can_reject else "too few towns"
        ranking = [
            [label, estimate_text(scores.of(OVERALL)), estimate_text(scores.of(READING))]
            for label, scores in self.scores.items()
        ]
        tests = [
            [
                f"{row['mind']} against {row['against']}",
                "differ" if is_significant(row, "p_holm") else otherwise,
                interval_text(row, "estimate"),
                p_value(row, "p_holm"),
            ]
            for row in self.tests
        ]
        header = ["Comparison", "Verdict", "Difference (95% interval)", "Holm's p"]
        return [
            page.Grid(["Mind", "Overall (95% interval)", "Reading check"], ranking, "The ranking"),
            *[page.Grid(header, tests, "Overall scores, compared town by town", 2)] * bool(tests),
        ]

    def write(self, folder: Path) -> Path:
        from netcog_analysis.present.figures.dot_panels import picture_of, write_dot_panels

        about = "Scores with 95% intervals over towns. Grey marks what is not a language model."
        table = Table("leaderboard", about, _SCORE_COLUMNS, self.rows())
        titles = {key: label for key, label in LABELS.items() if key != READING}
        write_dot_panels(folder, table, titles, limits=(-1, 1))
        Table("tests", "Each two results, compared.", _TEST_COLUMNS, self.tests).write(folder)
        blocks: list[page.Block] = [
            *self.grids(),
            picture_of(folder, table),
            page.Bullets([*self.notes, LIMITS]),
        ]
        text = page.render(
            "netcog bench: leaderboard", f"Version {VERSION}", "", [page.Section("Scores", blocks)]
        )
        write_text(path := folder / "leaderboard.html", text)
        return path


def _warnings(label: str, scores: Scores) -> list[str]:
    failed = (
        f"{label} gave no usable answer to {scores.n_failed} of {scores.n_questions} questions."
    )
    return [f"{label} failed the reading check."] * (not scores.can_read) + [failed] * bool(
        scores.n_failed
    )
