"""The tests of a story's junctures: their table, and a page."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from netcog_analysis.base.numbers import count, is_significant, p_value, percent, value
from netcog_analysis.base.output import write_text
from netcog_analysis.base.table import Cell, Row, Table
from netcog_analysis.experiment.design import fewest_to_reject
from netcog_analysis.experiment.effects import add_holm, defined_values, grouped, tidy
from netcog_analysis.present.experiment.findings import signed
from netcog_analysis.present.report.page import (
    REPORT_NAME,
    Finding,
    Findings,
    Grid,
    Section,
    render,
)
from netcog_analysis.stats.sign_flip import infer

CRITICAL, SLOWED, FASTER = "critical", "slowed it", "sped it up"
_SHARE_IF_CRITICAL = 0.5
_CANDIDATE = {
    "juncture": "What was blocked",
    "kind": "telling, post or teller",
    "step": "When it happened",
    "event": "Its event in the log. For a teller, that of their own hearing",
    "n_hung": "Those who heard by way of it, in the run as it happened",
    "hours_hung": "Hours of knowing that came by way of it in a free fork, or their mean",
}
FORK_COLUMNS = {
    **_CANDIDATE,
    "stream": "The random stream that both forks share. None of them is the run's own",
    **{
        f"{measure}_{fork}": f"{meaning}, in the {fork} fork"
        for measure, meaning in (
            ("knowers", "Those who know at the end"),
            ("hours", "Hours of knowing from the fork to the end, summed over people"),
        )
        for fork in ("free", "blocked")
    },
}
_COLUMNS = {
    **_CANDIDATE,
    "n_streams": "Pairs of forks",
    **{
        f"{measure}{end}": f"{part}{meaning}, blocked less free"
        for measure, meaning in (("hours", "hours of knowing"), ("knowers", "knowers at the end"))
        for end, part in (
            ("", "Mean "),
            ("_low", "Lower 95% end for "),
            ("_high", "Upper 95% end for "),
        )
    },
    "p": "Of the two-sided sign-flip test of hours, over streams",
    "p_holm": "p after Holm's correction over the candidates",
    "share_lost": "The hours that blocking cost, as a share of hours_hung",
    "finding": f"'{CRITICAL}' if the loss is significant, and at least half of hours_hung",
}
_METHOD = (
    "The candidates were chosen in the run as it happened. Each was then tested under other random "
    "streams, in pairs of forks that differ only in that it is blocked. The intervals are over "
    "streams, and are not corrected for the number of tests. They describe this run from that "
    "moment on, and no other town."
)


class Junctures:
    def __init__(self, forks: Sequence[Row]) -> None:
        self._forks = forks
        self.rows = [_tested(pairs) for pairs in grouped(forks, "kind", "event").values()]
        add_holm(self.rows, lambda _: "")
        for row in self.rows:
            row["finding"] = self._finding_of(row)

    def _finding_of(self, row: Row) -> str:
        if count(row, "n_streams") < fewest_to_reject(len(self.rows)):
            return "too few streams"
        if not is_significant(row, "p_holm"):
            return "no change shown"
        lost = value(row, "share_lost") or 0
        return CRITICAL if lost >= _SHARE_IF_CRITICAL else SLOWED if lost > 0 else FASTER

    def answer(self) -> Finding:
        fewest = fewest_to_reject(len(self.rows))
        if count(self.rows[0], "n_streams") < fewest:
            return Finding("There are too few streams to test.", f"It takes at least {fewest}.")
        by_finding = grouped(self.rows, "finding")
        if critical := by_finding.get((CRITICAL,)):
            named = "; ".join(str(row["juncture"]) for row in critical)
            return Finding(f"Critical: {named}.", "Without it, most of what hung on it is lost.")
        # An interval that reaches half leaves room for a critical one.
        open_ = [
            row
            for row in self.rows
            if -(value(row, "hours_low") or 0)
            >= _SHARE_IF_CRITICAL * (value(row, "hours_hung") or 0)
        ]
        if open_:
            return Finding(
                "None is shown to be critical.",
                f"For {len(open_)} of {len(self.rows)}, the interval leaves it open. More streams "
                "would narrow it.",
            )
        return Finding(
            "None was critical.", "With any one blocked, most of what hung on it came another way."
        )

    def grid(self) -> Grid:
        def told(row: Row, measure: str) -> str:
            low, high = (signed(row, f"{measure}_{end}") for end in ("low", "high"))
            return f"{signed(row, measure)} ({low} to {high})"

        header = (
            "Blocked",
            "Finding",
            "Step",
            "Hung on it",
            "Hours of knowing",
            "Share lost",
            "Holm's p",
            "Knowers at the end",
        )
        rows = [
            [
                *(str(row[key]) for key in ("juncture", "finding", "step", "n_hung")),
                *(told(row, "hours"), percent(row, "share_lost"), p_value(row, "p_holm")),
                told(row, "knowers"),
            ]
            for row in self.rows
        ]
        return Grid(header, rows, "Blocked less free, with 95% intervals over streams", 2)

    def write(self, folder: Path, title: str, subtitle: str, minds: str) -> Path:
        Table("junctures", _METHOD, _COLUMNS, self.rows).write(folder, minds)
        Table("forks", "Each pair of forks.", FORK_COLUMNS, self._forks).write(folder, minds)
        rule = f"A juncture is {_COLUMNS['finding']}.".replace(
            "hours_hung", "the hours that hung on it"
        )
        blocks = Section("Junctures", [Findings("", [self.answer()]), self.grid(), _METHOD, rule])
        write_text(folder / REPORT_NAME, render(title, subtitle, minds, [blocks]))
        return folder / REPORT_NAME


def _tested(pairs: Sequence[Row]) -> dict[str, Cell]:
    row: dict[str, Cell] = {key: pairs[0][key] for key in _CANDIDATE} | {"n_streams": len(pairs)}
    for measure in ("knowers", "hours"):
        free, blocked = (defined_values(pairs, f"{measure}_{one}") for one in ("free", "blocked"))
        found = infer([round(b - f, 6) for f, b in zip(free, blocked, strict=True)])
        ends = {"": found.estimate, "_low": found.low, "_high": found.high}
        row |= {f"{measure}{end}": tidy(one) for end, one in ends.items()} | {"p": found.p}
    row["hours_hung"] = hung = tidy(fmean(defined_values(pairs, "hours_hung")))
    return row | {"share_lost": tidy(-(value(row, "hours") or 0) / hung) if hung else None}
