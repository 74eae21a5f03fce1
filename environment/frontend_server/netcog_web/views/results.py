"""A run's scores, figures and money, and an experiment's report."""

import threading
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

import netcog_analysis
from netcog.engine.journal import EventKind
from netcog.experiment.execution.gateway import spending_in
from netcog.experiment.protocols.reading import flattened
from netcog.experiment.protocols.record import read_record
from netcog.store import eventlog
from netcog.store.ledger import spending_of, total_cost
from netcog.store.storage import Storage
from netcog_analysis import formats
from netcog_analysis.errors import NetcogError
from netcog_analysis.report.page import REPORT_NAME
from netcog_web import catalog
from netcog_web.views import files
from netcog_web.views.home import run_row

# Matplotlib's style is the whole process's.
_analysing = threading.Lock()


@require_http_methods(["GET", "HEAD", "POST"])
def of_run(request: HttpRequest, run: str) -> HttpResponse:
    entry = catalog.find(run, "run", "survey")
    if request.method == "POST":
        with _analysing:
            netcog_analysis.analyze(entry.survey_dir)
            netcog_analysis.draw_figures(entry.survey_dir)
        return redirect("results", run)
    context: dict[str, Any] = {"entry": entry, "tab": "results", **_outputs(entry)}
    if entry.waves:
        changed = _last_input_change(entry)
        report = entry.survey_dir / REPORT_NAME
        context["is_stale"] = report.exists() and report.stat().st_mtime_ns < changed
        try:
            context["minds"], context["scores"] = _scores(
                entry.survey_dir, tuple(entry.waves), changed
            )
        except NetcogError as error:
            context["problem"] = str(error)
    if entry.kind == "run":
        with catalog.opened(run) as file:
            fallbacks = eventlog.events(file, EventKind.FALLBACK, until=file.checkpoint().step)
            context["spending"] = spending_of(file)
        context["fallbacks"] = Counter(
            (e.data["question"], e.data["fault"]) for e in fallbacks
        ).most_common(20)
        context["status"] = run_row(entry)
    return render(request, "results.html", context)


def _last_input_change(entry: catalog.Entry) -> int:
    folder = entry.survey_dir
    inputs = [
        *(formats.wave_path(folder, wave) for wave in entry.waves),
        formats.shock_log_path(folder),
    ]
    return max(path.stat().st_mtime_ns for path in inputs if path.exists())


@lru_cache(maxsize=32)
def _scores(survey_dir: Path, waves: tuple[str, ...], changed: int) -> tuple[str, list[Any]]:
    """Quick enough for a page, and written nowhere. The last two arguments only age the cache."""
    from netcog_analysis.report.overview import overview

    return overview(survey_dir)


def _outputs(entry: catalog.Entry) -> dict[str, Any]:
    offered = dict(files.offered(entry))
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


def _title(figure: Path) -> str:
    return figure.stem.replace("fig", "Figure ", 1).replace("_", " ").capitalize()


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
        "protocol": {
            key: value for key, value in flattened(record.protocol).items() if value != []
        },
        "runs": [run_row(runs[run]) for run in record.runs if run in runs],
        "spending": spending,
        "cost": total_cost(spending),
        **_outputs(entry),
    }
    return render(request, "experiment.html", context)
