"""The report on believability. People's rankings and each model's are never pooled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from netcog_analysis.base.numbers import interval_text, is_significant, number, p_value
from netcog_analysis.base.output import write_text
from netcog_analysis.base.table import Row, Table
from netcog_analysis.experiment.design import fewest_to_reject
from netcog_analysis.present.report import page
from netcog_analysis.stats import ratings
from netcog_analysis.stats.holm_and_power import holm
from netcog_analysis.stats.ratings import Ranked

_RATING_COLUMNS = {
    "measure": "Who ranked: people, or a model as judge",
    "label": "The condition",
    "value": "The mean of its TrueSkill-style rating, which starts at 25",
    "sd": "The rating's standard deviation",
    "ci_low": "The mean less two of those",
    "ci_high": "The mean plus two of those",
    "mean_place": "Its mean place, from 0 for the best to 1 for the worst",
    "n_rankings": "The rankings that it was in",
}
_TEST_COLUMNS = {
    "raters": "Who ranked",
    "condition": "The one with the higher rating",
    "against": "The other",
    "n_units": "The raters who ranked both. For a model as judge, the agents",
    "estimate": "The share of a unit's rankings that put the first above, less those below",
    "ci_low": "Lower end of its 95% interval",
    "ci_high": "Upper end of that interval",
    "p": "Of the two-sided sign-flip test over units",
    "p_holm": "After Holm's correction",
    "dunn_p": "Of Dunn's test, which takes every rank as independent",
    "dunn_p_holm": "After Holm's correction",
}


@dataclass(frozen=True)
class Jury:
    """All the people who ranked, or one model."""

    judge: str | None
    rankings: Sequence[Ranked]

    @property
    def label(self) -> str:
        return "People" if self.judge is None else f"Model as judge: {self.judge}"

    @cached_property
    def _places(self) -> dict[str, list[float]]:
        return ratings.places_by_condition(self.rankings)

    @cached_property
    def ratings(self) -> list[Row]:
        rated = sorted(ratings.skill_ratings(self.rankings).items(), key=lambda one: -one[1][0])
        return [
            dict(zip(_RATING_COLUMNS, cells, strict=True))
            for name, (mu, sd) in rated
            for places in [self._places[name]]
            for cells in [
                (self.label, name, mu, sd, mu - 2 * sd, mu + 2 * sd, fmean(places), len(places))
            ]
        ]

    @cached_property
    def tests(self) -> list[Row]:
        rows: list[dict[str, Any]] = []
        for one, other in combinations([str(row["label"]) for row in self.ratings], 2):
            found, n_units = ratings.by_unit(self.rankings, one, other)
            rows.append(
                {"raters": self.label, "condition": one, "against": other, "n_units": n_units}
                | {"estimate": found.estimate, "p": 1.0 if found.p is None else found.p}
                | {"ci_low": found.low and max(found.low, -1)}
                | {"ci_high": found.high and min(found.high, 1)}
                | {"dunn_p": ratings.dunn(self._places, one, other)}
            )
        for column in ("p", "dunn_p"):
            for row, adjusted in zip(rows, holm([row[column] for row in rows]), strict=True):
                row[f"{column}_holm"] = adjusted
        return list(rows)

    def summary(self) -> dict[str, Any]:
        h, p = ratings.kruskal_wallis(self._places)
        return {
            "raters": self.label,
            "is_model": self.judge is not None,
            "n_rankings": len(self.rankings),
            "n_units": len({one.unit for one in self.rankings}),
            "kruskal_wallis": {"h": h, "df": len(self._places) - 1, "p": p},
            "ratings": self.ratings,
            "tests": self.tests,
        }

    def findings(self) -> Iterator[page.Finding]:
        summary, unit = self.summary(), "rater" if self.judge is None else "agent"
        n_units, fewest = summary["n_units"], fewest_to_reject(len(self.tests))
        basis = f"The test takes each {unit} as one unit. Rankings: {len(self.rankings):,}. "
        basis += f"{unit.capitalize()}s: {n_units:,}."
        shown = [
            " over ".join([str(row["condition"]), str(row["against"])][:: 1 if is_above else -1])
            for row in self.tests
            for is_above in [float(row["estimate"] or 0) > 0]
            if is_significant(row, "p_holm")
        ]
        if n_units < fewest:
            lead = f"There are too few {unit}s to show a difference. It takes at least {fewest}."
        elif shown:
            lead = f"Ranked as more believable: {'; '.join(shown)}."
        else:
            lead = "No condition is shown to be more believable than another."
        yield page.Finding(lead, basis)
        test = summary["kruskal_wallis"]
        yield page.Finding(
            f"Kruskal-Wallis H({test['df']}) = {test['h']:.2f}, p = {test['p']:.3g}.",
            "This and Dunn's test are those of Park et al. They take every rank as independent, "
            f"which one {unit}'s are not.",
        )
        if self.judge is not None:
            yield page.Finding(
                "These rankings are a model's, and not people's.",
                "It saw the memories that the condition full was given, which favours that one.",
            )

    def grids(self) -> list[page.Grid]:
        rated = [
            [str(row["label"]), *(number(row, key) for key in ("value", "sd", "mean_place"))]
            for row in self.ratings
        ]
        tests = [
            [
                f"{row['condition']} against {row['against']}",
                interval_text(row, "estimate"),
                *(p_value(row, key) for key in ("p_holm", "dunn_p_holm")),
            ]
            for row in self.tests
        ]
        header = ["Comparison", "Above, less below (95% interval)", "Holm's p", "Dunn's, with Holm"]
        return [
            page.Grid(
                ["Condition", "Rating", "SD", "Mean place (0 is first, 1 is last)"],
                rated,
                "Ratings",
            ),
            page.Grid(header, tests, "Each two conditions"),
        ]


def write_report(directory: Path, title: str, about: str, juries: Sequence[Jury]) -> Path:
    from netcog_analysis.present.figures.dot_panels import picture_of, write_dot_panels

    caption = f"TrueSkill-style ratings, with two standard deviations either side. {about}"
    table = Table("ratings", caption, _RATING_COLUMNS, [x for one in juries for x in one.ratings])
    write_dot_panels(directory, table, {one.label: one.label for one in juries}, zero=25)
    tests = [row for jury in juries for row in jury.tests]
    Table("tests", f"Each two conditions, compared. {about}", _TEST_COLUMNS, tests).write(directory)
    sections = [
        *(
            page.Section(jury.label, [page.Findings("", [*jury.findings()]), *jury.grids()])
            for jury in juries
        ),
        page.Section("Figure", [picture_of(directory, table)]),
    ]
    write_text(path := directory / page.REPORT_NAME, page.render(title, about, "", sections))
    return path
