"""Everything in storage."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from netcog.experiment.protocols.record import read_record
from netcog.store.activity import activity_in
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog_analysis.errors import NetcogError
from netcog_web import catalog


def run_row(entry: catalog.Entry) -> dict[str, Any]:
    """One damaged run must not hide the others."""
    try:
        status = status_of(Storage.at(), entry.name)
    except NetcogError as error:
        return {"run": entry.name, "problem": str(error)}
    return status | {"engine": activity_in(entry.folder)}


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    storage, entries = Storage.at(), catalog.entries()
    experiments, theirs = [], set[str]()
    for entry in (entry for entry in entries if entry.kind == "experiment"):
        row: dict[str, Any] = {"name": entry.name}
        try:
            if record := read_record(storage, entry.name):
                row |= {"protocol": record.protocol, "n_runs": len(record.runs)}
                # Replicates come by the dozen, and are listed on their experiment's page.
                theirs.update(() if "run" in record.protocol else record.runs)
        except NetcogError as error:
            row["problem"] = str(error)
        experiments.append(row)
    context = {
        "storage": storage.root,
        "experiments": experiments,
        "runs": [run_row(one) for one in entries if one.kind == "run" and one.name not in theirs],
        "surveys": [entry for entry in entries if entry.kind == "survey"],
    }
    return render(request, "home.html", context)
