"""The parts of the report that only a what-if experiment has: its arms, quotes and summary."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple
from urllib.parse import quote as for_address

from netcog_analysis.base.numbers import UNDEFINED, number, value
from netcog_analysis.base.table import Row
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.spread_rows import Quote
from netcog_analysis.experiment.effects import grouped
from netcog_analysis.experiment.study import Study
from netcog_analysis.measures.spread.named import quotes
from netcog_analysis.present.experiment.findings import with_unit
from netcog_analysis.present.experiment.narrative import Narrative
from netcog_analysis.present.report.page import (
    Block,
    Finding,
    Findings,
    Grid,
    Quotation,
    Section,
    Transcript,
)

SITE = "http://127.0.0.1:8000"
_MOST_ARMS_QUOTED = 6
_YES_NO = ("no", "yes")


class Line(NamedTuple):
    event: int
    step: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Additions:
    """The parts of the report that the simulation package must supply."""

    conversation: Callable[[str, Quote], Sequence[Line]]
    """From a run's log, the whole conversation that a quote is from."""
    narrative: Narrative | None = None


def treatments(study: Study) -> Iterator[Block]:
    told = study.design.treatments
    rows = [["all arms", " ".join(told[""])]] if told.get("") else []
    rows += [
        [arm, " ".join(told.get(arm, ())) or "Nothing of its own."] for arm in study.design.arms
    ]
    yield Grid(("Arm", "What is done"), rows, "The scenarios that are compared", 2)


def by_system(study: Study) -> list[Section]:
    """What each system measured, under its own description."""
    systems = [system for _, measured in study.measured for system in measured.systems]
    return [
        Section(
            f"System: {name}",
            [*filter(None, [about]), *_levels(study, _measured_by(study, name))],
        )
        for name, about in {one.name: one.about for one in systems}.items()
    ]


def _measured_by(study: Study, name: str | None = None) -> set[str]:
    systems = (system for _, measured in study.measured for system in measured.systems)
    return {outcome for one in systems if name in (None, one.name) for outcome in one.outcomes}


def levels(study: Study) -> Iterator[Block]:
    """The outcomes that are no system's."""
    yield from _levels(study, study.outcomes.keys() - _measured_by(study))
    if study.levels:
        yield (
            "The arms of a replicate are paired, so a difference can be clear although their own "
            "intervals overlap. A dash marks an outcome that has no value there."
        )


def _levels(study: Study, shown: Set[str]) -> Iterator[Block]:
    """A table for each condition and mind, with a column for each arm."""
    arms = study.design.arms
    for place, (test, *_) in enumerate(grouped(study.primary_tests, "condition", "wave").values()):
        rows = []
        for name, outcome in study.outcomes.items():
            here = {**test, "outcome": name}
            before = study.level(here, arms[0], study.pre_wave(test))
            after = [study.level(here, arm) for arm in arms]
            if name in shown and any(level.get("n_replicates") for level in after):
                rows.append([with_unit(outcome), number(before, "mean"), *map(_level, after)])
        setting = study.setting(test)
        caption = (
            "Each arm at the last wave: its mean over the replicates, and the 95% interval"
            f"{f' ({setting})' * bool(setting)}"
        )
        if rows:
            yield Grid(("Outcome", "Before", *arms), rows, caption, is_folded=place > 0)


def beside_published(study: Study) -> Iterator[Block]:
    rows, figures = [], study.design.record.get("protocol", {}).get("published", ())
    has_runs = any(figure.get("runs") for figure in figures)
    for test, *_ in grouped(study.primary_tests, "condition", "wave").values():
        for figure in figures:
            name, theirs = figure["outcome"], figure["value"]
            ours = study.level({**test, "outcome": name}, figure["arm"])
            low, high = value(ours, "ci_low"), value(ours, "ci_high")
            inside = UNDEFINED if low is None or high is None else _YES_NO[low <= theirs <= high]
            label = with_unit(study.outcomes[name]) if name in study.outcomes else name
            arm = ", ".join(filter(None, (figure["arm"], study.setting(test))))
            rows.append([label, arm, figure["source"], f"{theirs:g}", _level(ours), inside])
            rows[-1] += [_holds(study.values_behind(ours), theirs, figure.get("runs"))] * has_runs
    if rows:
        header = ("Outcome", "Arm", "Source", "Theirs", "Ours", "In our interval")
        caption = "The protocol's published figures, and ours at the last wave"
        yield Grid((*header, *["Holds"] * has_runs), rows, caption, 3)
        yield (
            "A published mean has an error of its own. It holds if it is within two standard "
            "errors of ours, counting its few runs as well as our replicates."
            if has_runs
            else "This is no test. A published figure has an error of its own, and comes from "
            "another setting."
        )


def _holds(ours: Sequence[float], theirs: float, n_runs: int | None) -> str:
    if not (n_runs and ours[1:]):
        return UNDEFINED
    return _YES_NO[abs(fmean(ours) - theirs) <= 2 * stdev(ours) * sqrt(1 / n_runs + 1 / len(ours))]


def _level(row: Row) -> str:
    if row.get("ci_low") is None:
        return number(row, "mean")
    return f"{number(row, 'mean')} ({number(row, 'ci_low')} to {number(row, 'ci_high')})"


def summary(narrative: Narrative | None) -> Iterator[Block]:
    if narrative is None:
        return
    if narrative.problem:
        missing = Finding(f"There is no summary by {narrative.mind}.", narrative.problem)
        yield Findings("", [missing])
        return
    yield Findings(f"Written by {narrative.mind}", narrative.points)
    yield (
        "The model chose the tests and wrote the plain words. The headings, and every figure with "
        "its arm, were filled in from contrasts.csv: the model could write no number of its own. "
        "Its reading of the figures is not checked."
    )


def quoted(study: Study, additions: Additions) -> tuple[list[Block], list[Block]]:
    """The quotes, and the conversations that they link to."""
    if not study.measured:
        return [], []
    replicate, measurements = study.measured[0]
    blocks: list[Block] = []
    transcripts: list[Block] = []
    for name, arm in list(replicate.arms.items())[:_MOST_ARMS_QUOTED]:
        spoken = {one.event: one for one in quotes(SurveyFolder(arm.survey_dir))}
        lines = [one for one in spoken.values() if one.step > measurements.parting]
        places = sorted({0, len(lines) // 2, len(lines) - 1}) if lines else []
        for one in (lines[place] for place in places):
            anchor = f"{name}-event-{one.event}"
            speaker = f"{one.speaker} ({one.group})" if one.group else one.speaker
            on_site = f"{SITE}/runs/{for_address(arm.run, safe='')}/log/?event={one.event}"
            links = (("in the log below", f"#{anchor}"), ("on the site", on_site))
            source = f"{name}: {speaker} to {one.listener}, step {one.step:,}."
            blocks.append(Quotation(one.text, source, links))
            talk = [
                (
                    anchor if line.event == one.event else "",
                    f"Event {line.event}, step {line.step}, {line.speaker}:",
                    line.text,
                )
                for line in additions.conversation(arm.run, one)
            ]
            transcripts.append(Transcript(f"Run {arm.run}, conversation {one.conversation}", talk))
    rule = (
        "These were chosen by rule, and not for what they say: in each arm of replicate "
        f"{replicate.number}{f' ({replicate.condition})' * study.is_swept}, the first, the middle "
        "and the last line that told a story after the arms parted. The links to the site work "
        "while 'netcog serve' is running, on its usual port."
    )
    return [rule, *blocks] if blocks else [], transcripts
