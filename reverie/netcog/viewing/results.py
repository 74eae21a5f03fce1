"""A run's scores, figures and money, and an experiment's report."""

import re
import threading
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

import netcog_analysis
from netcog.engine.journal import SPREAD_ACTS, EventKind
from netcog.experiment.protocols.describing import treatments_of
from netcog.experiment.protocols.reading import flattened
from netcog.experiment.protocols.record import read_record
from netcog.experiment.protocols.schema import Replicated
from netcog.store import eventlog
from netcog.store.ledger import spending_in, spending_of, total_cost
from netcog.store.runfile import RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage
from netcog.viewing import catalog, readable
from netcog.viewing.home import run_row
from netcog.viewing.query import Json
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, file_errors
from netcog_analysis.data.spread_rows import heading_path
from netcog_analysis.present.report.page import REPORT_NAME

if TYPE_CHECKING:
    from netcog_analysis.measures.spread.named import Measure

# Matplotlib's style is the whole process's.
_analysing = threading.Lock()


def analyse(run: str) -> None:
    """Write the report, the tables and the figures."""
    entry = catalog.find(run, "run", "survey")
    with _analysing:
        if entry.kind == "run":
            with file_errors(), RunFile.open(entry.folder) as file:
                write_spread(file)
        netcog_analysis.analyze(entry.survey_dir)
        netcog_analysis.draw_figures(entry.survey_dir)


def results_page(run: str) -> Json:
    entry = catalog.find(run, "run", "survey")
    context: dict[str, Any] = {"entry": entry, "tab": "results", **_outputs(entry)}
    has_spread = context["has_spread"] = heading_path(entry.survey_dir).exists()
    if entry.waves or has_spread:
        changed = _last_input_change(entry)
        report = entry.survey_dir / REPORT_NAME
        context["is_stale"] = report.exists() and report.stat().st_mtime_ns < changed
        try:
            version = (entry.survey_dir, tuple(entry.waves), changed)
            context["minds"], context["scores"] = _scores(*version)
            if has_spread:
                context["spread"] = _spread(*version)
        except NetcogError as error:
            context["problem"] = str(error)
    if entry.kind == "run":
        with catalog.opened(run) as file:
            fallbacks = eventlog.events(file, EventKind.FALLBACK, until=file.checkpoint().step)
            context["spending"] = spending_of(file)
            context["has_spread"] = _has_spread(file)
        context["fallbacks"] = Counter(
            (e.data["question"], e.data["fault"]) for e in fallbacks
        ).most_common(20)
        context["status"] = run_row(entry)
    return context


def _has_spread(file: RunFile) -> bool:
    kinds = (*SPREAD_ACTS, EventKind.OPINION, EventKind.MEASURE)
    sql = f"SELECT 1 FROM events WHERE kind IN ({','.join('?' * len(kinds))}) LIMIT 1"
    return bool(file.query(sql, *kinds))


def _last_input_change(entry: catalog.Entry) -> int:
    folder = entry.survey_dir
    inputs = [
        *(formats.wave_path(folder, wave) for wave in entry.waves),
        formats.shock_log_path(folder),
        heading_path(folder),
    ]
    return max(path.stat().st_mtime_ns for path in inputs if path.exists())


@lru_cache(maxsize=32)
def _scores(survey_dir: Path, waves: tuple[str, ...], changed: int) -> tuple[str, list[Any]]:
    """The headline scores. The last two arguments are only part of the cache's key."""
    from netcog_analysis.present.report.overview import overview

    return overview(survey_dir)


@lru_cache(maxsize=32)
def _spread(survey_dir: Path, waves: tuple[str, ...], changed: int) -> dict[str, Any]:
    """Each measure of news and opinions, at each wave and where the files end."""
    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.measures.spread.named import at_the_end, measures_of

    folder = SurveyFolder(survey_dir)
    assert folder.history is not None
    columns = [(wave.id, wave.step, measures_of(folder, wave)) for wave in folder.main_waves]
    if all(step < folder.history.step for _, step, _ in columns):
        columns.append(("", folder.history.step, at_the_end(folder, folder.history)))
    named = {name: one for *_, measures in columns[::-1] for name, one in measures.items()}
    return {
        "step": folder.history.step,
        "columns": [(wave, step) for wave, step, _ in columns],
        "rows": [
            (one.label, [_as_said(measures.get(name)) for *_, measures in columns])
            for name, one in named.items()
        ],
    }


def _as_said(measure: "Measure | None") -> str:
    from netcog_analysis.measures.spread.named import PEOPLE, SHARE

    if measure is None or measure.value is None:
        return ""
    return format(measure.value, {SHARE: ".0%", PEOPLE: ".0f"}.get(measure.unit, "z.2f"))


def _outputs(entry: catalog.Entry) -> dict[str, Any]:
    # So that figure 10 comes after figure 9.
    offered = dict(
        sorted(entry.offered_files().items(), key=lambda one: re.sub(r"\d+", _padded, one[0]))
    )
    return {
        "has_report": REPORT_NAME in offered,
        "figures": [
            {"path": name, "pdf": name.removesuffix("png") + "pdf", "title": _title(path)}
            for name, path in offered.items()
            if path.suffix == ".png"
        ],
        "downloads": [
            {"path": name, "size": path.stat().st_size}
            for name, path in offered.items()
            if not name.endswith("_README.md")
        ],
    }


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(9)


def _title(figure: Path) -> str:
    return figure.stem.replace("fig", "Figure ", 1).replace("_", " ").capitalize()


def _in_words(protocol: dict[str, Any]) -> dict[str, list[str]]:
    """The protocol in words. Bare keys would mislead: an arm with no target has `isolate` true."""
    rows = {k: readable.lines(v) for k, v in flattened(protocol).items() if v != []}
    with suppress(ValidationError):  # A scripted protocol has no arms.
        treatments = treatments_of(Replicated.model_validate(protocol))
        rows = {
            k: v for k, v in rows.items() if k.partition(".")[0] not in ("arm", "arms", "event")
        }
        common = {"In every arm": done} if (done := treatments.pop("")) else {}
        own = {f"Arm {arm}": done or ["Nothing is done."] for arm, done in treatments.items()}
        rows = common | own | rows
    return rows


def experiment_page(name: str) -> Json:
    entry, storage = catalog.find(name, "experiment"), Storage.at()
    record = read_record(storage, name)
    assert record is not None
    runs = {one.name: one for one in catalog.entries() if one.kind == "run"}
    spending = spending_in(entry.folder)
    return {
        "entry": entry,
        "record": record,
        "protocol": _in_words(record.protocol),
        "runs": [run_row(runs[run]) for run in record.runs if run in runs],
        "spending": spending,
        "cost": total_cost(spending),
        **_outputs(entry),
    }
