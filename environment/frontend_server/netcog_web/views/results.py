"""A run's scores, figures and money, and an experiment's report."""

import re
import threading
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe
from pydantic import ValidationError

import netcog_analysis
from netcog.engine.journal import ACTS, EventKind
from netcog.experiment.execution.gateway import spending_in
from netcog.experiment.protocols.describing import treatments_of
from netcog.experiment.protocols.reading import flattened
from netcog.experiment.protocols.record import read_record
from netcog.experiment.protocols.schema import Replicated
from netcog.store import eventlog
from netcog.store.ledger import spending_of, total_cost
from netcog.store.runfile import RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage
from netcog_analysis import formats
from netcog_analysis.api import file_errors
from netcog_analysis.errors import NetcogError
from netcog_analysis.report.page import REPORT_NAME
from netcog_analysis.spread.rows import heading_path
from netcog_web import catalog, readable
from netcog_web.views import files
from netcog_web.views.home import run_row

if TYPE_CHECKING:
    from netcog_analysis.spread.measures import Measure

# Matplotlib's style is the whole process's.
_analysing = threading.Lock()


@require_http_methods(["GET", "HEAD", "POST"])
def of_run(request: HttpRequest, run: str) -> HttpResponse:
    entry = catalog.find(run, "run", "survey")
    if request.method == "POST":
        with _analysing:
            if entry.kind == "run":
                with file_errors(), RunFile.open(entry.folder) as file:
                    write_spread(file)
            netcog_analysis.analyze(entry.survey_dir)
            netcog_analysis.draw_figures(entry.survey_dir)
        return redirect("results", run)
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
    return render(request, "results.html", context)


def _has_spread(file: RunFile) -> bool:
    kinds = (*ACTS, EventKind.OPINION)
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
    """Quick enough for a page, and written nowhere. The last two arguments only age the cache."""
    from netcog_analysis.report.overview import overview

    return overview(survey_dir)


@lru_cache(maxsize=32)
def _spread(survey_dir: Path, waves: tuple[str, ...], changed: int) -> dict[str, Any]:
    """Each measure of news and opinions, at each wave and where the files end."""
    from netcog_analysis.reading.folder import SurveyFolder
    from netcog_analysis.spread.measures import logged, measures_of

    folder = SurveyFolder(survey_dir)
    assert folder.history is not None
    columns = [(wave.id, wave.step, measures_of(folder, wave)) for wave in folder.main_waves]
    if all(step < folder.history.step for _, step, _ in columns):
        columns.append(("", folder.history.step, logged(folder.history)))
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
    from netcog_analysis.spread.measures import PEOPLE, SHARE

    if measure is None or measure.value is None:
        return ""
    return format(measure.value, {SHARE: ".0%", PEOPLE: ".0f"}.get(measure.unit, "z.2f"))


def _outputs(entry: catalog.Entry) -> dict[str, Any]:
    # So that figure 10 comes after figure 9.
    offered = dict(sorted(files.offered(entry), key=lambda one: re.sub(r"\d+", _padded, one[0])))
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
    """An arm's bare keys would mislead: `isolate` is true of an arm with no target."""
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


@require_safe
def of_experiment(request: HttpRequest, name: str) -> HttpResponse:
    entry, storage = catalog.find(name, "experiment"), Storage.at()
    record = read_record(storage, name)
    assert record is not None
    runs = {one.name: one for one in catalog.entries() if one.kind == "run"}
    spending = spending_in(entry.folder)
    context = {
        "entry": entry,
        "record": record,
        "protocol": _in_words(record.protocol),
        "runs": [run_row(runs[run]) for run in record.runs if run in runs],
        "spending": spending,
        "cost": total_cost(spending),
        **_outputs(entry),
    }
    return render(request, "experiment.html", context)
