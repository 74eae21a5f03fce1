"""An experiment's computed tables, with the look-ups that reports and plots need."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from netcog_analysis.base.table import Cell, Row
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS
from netcog_analysis.data.prose import minds_of
from netcog_analysis.experiment.catalogue import TRUE_RECENT_DEGREE
from netcog_analysis.experiment.checks import CHECK, manipulation_tables, status_table
from netcog_analysis.experiment.comparisons import KEYS, comparison_tables, is_headline
from netcog_analysis.experiment.design import Contrast, Design, Replicate
from netcog_analysis.experiment.effects import (
    TEST_KEYS,
    contrasts_table,
    defined_values,
    grouped,
    outcomes_of,
    replicates_table,
)
from netcog_analysis.experiment.horizon import horizon_table
from netcog_analysis.experiment.levels import level_tables
from netcog_analysis.experiment.outcomes import Measurements


class Study:
    def __init__(
        self, design: Design, replicates: Sequence[Replicate], measurements: Sequence[Measurements]
    ) -> None:
        self.design, self.replicates = design, replicates
        self.done = [one for one in replicates if one.status == "done"]
        self.measured = measured = list(zip(self.done, measurements, strict=True))
        ds = replicates_table(design, measured)
        tests = contrasts_table(design, replicates, measured, ds.rows)
        self.tables = [ds, tests, *manipulation_tables(measured), status_table(design, replicates)]
        self.tests = tests.rows
        self.checks = next(table.rows for table in self.tables if table.stem == CHECK)
        self.primary_tests = [row for row in self.tests if row["is_primary"]]
        self.outcomes = outcomes_of(design, measured)
        self.outcome = self.outcomes[design.primary_outcome]
        self.true_outcome = self.outcomes[self.outcome.beside or TRUE_RECENT_DEGREE]
        self.secondary_outcomes = [
            one for one in self.outcomes.values() if one is not self.outcome and not one.is_baseline
        ]
        self.is_what_if = design.is_what_if
        self.has_scenarios = design.is_what_if and bool(design.panels[0].post)
        self.levels: Sequence[Row] = []
        self._each_level: Sequence[Row] = []
        if self.is_what_if:
            means, each = level_tables(design, measured)
            self.tables += [means, each]
            self.levels, self._each_level = means.rows, each.rows
        horizon = horizon_table(measured)
        self.horizon = horizon.rows
        self.tables += [horizon] * bool(horizon.rows)
        self.comparisons: Sequence[Row] = []
        self._compared_ds: Mapping[tuple[Cell, ...], list[Row]] = {}
        if design.factors:
            n_planned = len({one.number for one in replicates})
            compared, by_replicate = comparison_tables(design, measured, n_planned)
            self.tables += [compared, by_replicate]
            self.comparisons, self._compared_ds = compared.rows, grouped(by_replicate.rows, *KEYS)
        self.compared = [test for test in self.comparisons if is_headline(design, test)]
        """The comparisons that the report leads with."""
        self.provenances = [mind for one in measurements for mind in one.minds]
        self.minds = minds_of(self.provenances)
        self.instrument_checks = [check for one in measurements for check in one.instrument_checks]
        if any(one.is_sampled for one in measurements):
            self.minds += (
                " The waves were sampled, with one sample for all arms of a replicate. Perceived "
                "outcomes are weighted estimates for the whole town, and counts of respondents are "
                "those of the sample."
            )
        self.is_swept = len({one.condition for one in replicates}) > 1
        self._ds = grouped(ds.rows, *TEST_KEYS)
        self._tests = grouped(self.tests, *TEST_KEYS)
        self._levels = grouped(self.levels, "arm", "outcome", "condition", "wave")

    def replicates_of(self, test: Row) -> Sequence[Row]:
        return self._ds.get(tuple(test.get(key) for key in TEST_KEYS), [])

    def replicates_compared(self, test: Row) -> Sequence[Row]:
        return self._compared_ds[tuple(test[key] for key in KEYS)]

    def beside(self, test: Row, outcome: str) -> Row:
        """The same contrast and wave, on another outcome. Empty if there is none."""
        key = tuple({**test, "outcome": outcome}[key] for key in TEST_KEYS)
        return self._tests.get(key, [{}])[0]

    def true_beside(self, test: Row) -> Row:
        return self.beside(test, self.outcomes[str(test["outcome"])].beside or TRUE_RECENT_DEGREE)

    def confirming(self, test: Row) -> Row:
        """The same test on an outcome that own ties, or a story's sources, cannot move alone."""
        outcome = self.outcomes[str(test["outcome"])]
        return self.beside(test, outcome.confirmed_by or outcome.name)

    def relative(self, test: Row) -> Row:
        """The same test on an outcome that a general change in yeses cannot move."""
        outcome = self.outcomes[str(test["outcome"])]
        return self.beside(test, outcome.relative or outcome.name)

    @cached_property
    def agents_tests(self) -> list[Row]:
        """The primary tests behind the headline.

        Known-answer respondents are controls, so their tests are left out unless there are no
        others.
        """
        tests = [test for test in self.primary_tests if test["n_replicates"]]
        return [test for test in tests if test["mind"] not in KNOWN_ANSWER_MINDS] or tests

    def level(self, place: Row, arm: str, wave: str | None = None) -> Row:
        """An arm's own level on a test's outcome, in its condition. Empty if it has none."""
        key = (arm, place["outcome"], place["condition"], wave or place["wave"])
        return self._levels.get(key, [{}])[0]

    def values_behind(self, level: Row) -> list[float]:
        """Each replicate's value, of which a level is the mean."""
        keys = ("arm", "outcome", "condition", "wave")
        same = (row for row in self._each_level if all(row[k] == level.get(k) for k in keys))
        return defined_values([*same], "value")

    def pre_wave(self, test: Row) -> str:
        return self.design.panels[self._panel_of(test)].pre

    def course_of(self, test: Row) -> list[Row]:
        """The same contrast and outcome, at each post-wave of the panel."""
        panel = self.design.panels[self._panel_of(test)]
        outcome = str(test["outcome"])
        return [self.beside({**test, "wave": wave}, outcome) for wave in panel.post.values()]

    def setting(self, test: Row) -> str:
        """Name a test's condition and mind, each only if it differs between tests."""
        parts = [str(test["condition"])] if self.is_swept else []
        if len(self.design.panels) > 1:
            parts.append(self.panel_name(test))
        return ", ".join(parts)

    def panel_name(self, test: Row) -> str:
        """Name a test's panel by its mind, or by its last wave if panels share a mind."""
        return self._panel_names[self._panel_of(test)]

    def contrast_of(self, row: Row) -> Contrast:
        return next(one for one in self.design.contrasts if one.name == row["contrast"])

    def contrast_label(self, row: Row) -> str:
        contrast = self.contrast_of(row)
        return f"{contrast.arm} against {contrast.against}"

    def label(self, test: Row) -> str:
        setting = self.setting(test)
        return self.contrast_label(test) + (f" ({setting})" if setting else "")

    def _panel_of(self, test: Row) -> int:
        panels = enumerate(self.design.panels)
        return next(place for place, panel in panels if test["wave"] in panel.post.values())

    @cached_property
    def _panel_names(self) -> list[str]:
        lasts = [panel.post[max(panel.post)] for panel in self.design.panels]
        minds = [
            {str(row["mind"]) for row in self.primary_tests if row["wave"] == wave and row["mind"]}
            for wave in lasts
        ]
        names = [min(one) for one in minds if len(one) == 1]
        return names if len(set(names)) == len(lasts) else lasts
