"""An experiment's `report.html`, and the figures that it shows."""

import base64
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import matplotlib.style

from netcog_analysis.base.numbers import UNDEFINED
from netcog_analysis.base.output import write_text
from netcog_analysis.base.results import Outputs, combine
from netcog_analysis.base.table import skip, table_paths
from netcog_analysis.experiment.checks import absent_arms
from netcog_analysis.experiment.design import short_name
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment import (
    caveats,
    comparisons,
    curves,
    findings,
    horizon,
    plots,
    sections,
    what_if,
)
from netcog_analysis.present.experiment.findings import counted
from netcog_analysis.present.figures import network_over_time, style
from netcog_analysis.present.figures.saving import image_paths, save
from netcog_analysis.present.report.as_markdown import render_markdown
from netcog_analysis.present.report.instrument_warnings import (
    how_ties_were_asked,
    instrument_warnings,
)
from netcog_analysis.present.report.page import (
    Block,
    Bullets,
    Findings,
    Grid,
    Picture,
    Section,
    render,
)

_PLOTS = {
    plots.EVERY_REPLICATE: plots.every_replicate,
    plots.OVER_TIME: plots.over_time,
    plots.EVERY_COMPARISON: plots.every_comparison,
    horizon.STEM: horizon.figure,
    curves.STEM: curves.arms_over_time,
}
_MOST_UNFOLDED_REPLICATES = 16


def write_report(path: Path, study: Study, additions: what_if.Additions | None) -> Outputs:
    directory = path.parent / "figures"
    pictures, figures = draw_plots(directory, study)
    answer: list[Block] = [
        Findings("", [caveats.headline(study), *caveats.gaps(study)]),
        *pictures[plots.EVERY_REPLICATE],
        *sections.primary(study),
    ]
    compared: list[Block] = [*pictures[plots.EVERY_COMPARISON], *comparisons.headline_table(study)]
    if not study.design.contrasts:
        answer, compared = [*answer, *compared], []
    elif compared:
        compared.insert(0, Findings("", [comparisons.answer(study)]))
    if more := [*findings.revision(study), *findings.exploratory(study)]:
        answer.append(Findings("", more))
    doubts = [*caveats.cautions(study), *caveats.standing_limits(study)]
    if warnings := list(instrument_warnings(study.instrument_checks)):
        answer.insert(0, Findings("Read this first", warnings))
    title, outcome = (
        "did perceptions update?",
        f"the target's {findings.in_sentence(study.outcome)}",
    )
    notice = f"{study.minds} {how_ties_were_asked(study.instrument_checks)}".strip()
    arms: list[Block] = []
    quotes, log = what_if.quoted(study, additions) if additions else ([], [])
    if study.is_what_if:
        title, outcome = "how do the scenarios compare?", findings.with_unit(study.outcome)
    if not study.design.contrasts:
        factors = " and ".join(f"'{short_name(one)}'" for one in study.design.factors)
        title = (
            f"what difference {'do' if len(study.design.factors) > 1 else 'does'} {factors} make?"
        )
    if study.has_scenarios:
        notice = f"{findings.NOT_A_FORECAST} {notice}".strip()
        arms = [*what_if.treatments(study), *what_if.levels(study)]
    if description := study.design.record.get("protocol", {}).get("description"):
        notice = f"{description} {notice}".strip()
    over_time = [*pictures[curves.STEM], *pictures[plots.OVER_TIME], *sections.over_time(study)]
    parts = (
        f"{study.design.name}: {title}",
        f"{_progress(study)} Primary outcome: {outcome}.",
        notice,
        [
            Section("Finding", answer),
            Section("What could undermine it", [Findings("", doubts)] if doubts else []),
            Section("Beyond their own ties", list(sections.beyond_own_ties(study))),
            Section("Summary", list(what_if.summary(additions.narrative if additions else None))),
            Section("Beside published figures", list(what_if.beside_published(study))),
            Section("Arms", arms),
            *(what_if.by_system(study) if study.has_scenarios else ()),
            Section("Over time", over_time),
            Section("The horizon", [*pictures[horizon.STEM], *horizon.table(study)]),
            Section("In their words", quotes),
            Section("Conditions", list(sections.conditions(study))),
            Section("Comparisons", [*compared, *comparisons.other_tables(study)]),
            Section("The tests", list(sections.tests_in_full(study))),
            Section("Manipulation check", list(sections.manipulation(study))),
            Section("Secondary outcomes", list(sections.secondary(study))),
            Section("Power", list(sections.power(study))),
            Section("Replicates", list(_replicates(study))),
            Section("From the log", log),
            Section("Amendments", list(_amendments(study))),
            Section("Record", [*_files(directory, figures), *_record(study.design.record)]),
        ],
    )
    write_text(path, render(*parts))
    write_text(in_markdown := path.with_suffix(".md"), render_markdown(*parts))
    return combine([figures, Outputs((path, in_markdown))])


def _progress(study: Study) -> str:
    n_conditions = len({one.condition for one in study.replicates})
    each = counted(len(study.replicates) // max(n_conditions, 1), "replicate")
    if n_conditions > 1 and len(study.done) == len(study.replicates):
        return f"{each} done in each of {n_conditions} conditions."
    over = f", over {n_conditions} conditions" * (n_conditions > 1)
    return f"{len(study.done)} of {counted(len(study.replicates), 'replicate')} done{over}."


def draw_plots(directory: Path, study: Study) -> tuple[dict[str, list[Picture]], Outputs]:
    pictures: dict[str, list[Picture]] = {stem: [] for stem in _PLOTS}
    parts = []
    # "default" sets aside the user's matplotlibrc, whose sizes would not fit these layouts.
    with matplotlib.style.context(["default", style.RC]):
        for stem, draw in _PLOTS.items():
            images = image_paths(directory, stem)
            plate = draw(study)
            if plate is None:
                skip(stem, "", [*images, *table_paths(directory, stem)])
                continue
            parts += [save(plate, images), plate.data.write(directory, study.minds)]
            png = base64.b64encode((directory / f"{stem}.png").read_bytes()).decode("ascii")
            caption = f"{plate.data.about} {study.minds}".strip()
            pictures[stem].append(Picture(caption, png, f"{directory.name}/{stem}.png"))
    return pictures, combine(parts)


def _replicates(study: Study) -> Iterator[Block]:
    rows = []
    for one in study.replicates:
        name = f"{one.number} ({one.condition})" if one.condition else str(one.number)
        targets = [f"{arm}: {it.target}" for arm, it in one.arms.items() if it.target]
        targets += [f"{arm}: nobody eligible" for arm in absent_arms(study.design, one)]
        runs = ", ".join(arm.run for arm in one.arms.values())
        notes = " ".join([one.problem, *one.notes]).strip()
        rows.append([name, str(one.seed), one.status, "; ".join(targets), runs, notes])
    if rows:
        header = ("Replicate", "Seed", "Status", "Targets", "Runs", "Notes")
        is_long = len(rows) > _MOST_UNFOLDED_REPLICATES
        yield Grid(header, rows, "Every planned replicate", len(header), is_folded=is_long)


def _amendments(study: Study) -> Iterator[Block]:
    rows = [
        [_text(one.get(key)) for key in ("time", "key", "from", "to")]
        for one in study.design.record.get("amendments") or ()
    ]
    if rows:
        yield Grid(("When", "Setting", "From", "To"), rows, "Changes after the start", 4)
    yield from (f"{one.lead} {one.detail}" for one in caveats.late_changes(study))


def _files(directory: Path, figures: Outputs) -> Iterator[Block]:
    sentences = [
        "Every number is in a CSV file beside this report, with a README that defines its columns."
    ]
    if figures.files:
        sentences.append(f"The plots are in {directory.name}/ as PDF and PNG, with their data.")
    if (directory / f"{network_over_time.STEM}.png").exists():
        sentences.append(
            f"The folder {directory.name}/ also has the single-run figures of the first replicate."
        )
    yield " ".join(sentences)
    if figures.notes:
        yield Bullets(figures.notes)


def _record(record: Mapping[str, Any]) -> Iterator[Block]:
    calls, cost = record.get("model_calls"), record.get("cost_usd")
    places = 4 if cost and cost < 1 else 2
    facts = [
        ("Model calls", "unknown" if calls is None else f"{calls:,}"),
        ("Cost", "unknown" if cost is None else f"${cost:,.{places}f}"),
        *_flattened(record.get("versions") or {}),
        *(
            ("Plug-in", "the {kind} '{name}' from {source} ({digest})".format_map(stamp))
            for stamp in record.get("plugins", ())
        ),
    ]
    yield Grid(("What", "Value"), facts, "Cost and versions", 2)
    if protocol := list(_flattened(record.get("protocol") or {})):
        yield Grid(("Setting", "Value"), protocol, "The protocol", 2)


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, setting in settings.items():
        if isinstance(setting, list) and setting and isinstance(setting[0], Mapping):
            yield from ((f"{prefix}{key} {n}", _text(one)) for n, one in enumerate(setting, 1))
        elif isinstance(setting, Mapping) and setting:
            yield from _flattened(setting, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", _text(setting)


def _text(setting: object) -> str:
    if setting is None:
        return UNDEFINED
    if isinstance(setting, str):
        return setting
    return json.dumps(setting, ensure_ascii=False, default=str)
