"""Everything in storage."""

from collections import Counter
from typing import Any

from netcog.experiment.protocols.record import read_record
from netcog.store.activity import activity_in
from netcog.store.status import status_of
from netcog.store.storage import RUN_FILE, Storage
from netcog.viewing import catalog
from netcog.viewing.query import Json
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.sheet import read_sheet


def run_row(entry: catalog.Entry) -> dict[str, Any]:
    """A run's row in a list. A damaged run gets its error, so that it hides no other."""
    try:
        status = status_of(Storage.at(), entry.name)
    except NetcogError as error:
        return {"run": entry.name, "problem": str(error)}
    return status | {"engine": activity_in(entry.folder)}


def _not_done(experiment: catalog.Entry) -> list[tuple[str, int]]:
    """How many replicates had failed, or were unfinished, when its results were last written."""
    path = experiment.folder / "replicate_status.csv"
    if not (path.is_file() and catalog.is_in_storage(path)):
        return []
    statuses = Counter(read_sheet(path, ["status"]).column("status", str))
    return [(status, count) for status, count in statuses.items() if status != "done"]


def home_page() -> Json:
    storage, entries = Storage.at(), catalog.entries()
    experiments, theirs = [], set[str]()
    for entry in (entry for entry in entries if entry.kind == "experiment"):
        row: dict[str, Any] = {"name": entry.name}
        try:
            if record := read_record(storage, entry.name):
                row |= {
                    "protocol": record.protocol,
                    "arms": [
                        *dict.fromkeys(
                            [*record.protocol.get("arms", ()), *record.protocol.get("arm", ())]
                        )
                    ],
                    "n_runs": sum(map(storage.has_run, record.runs)),
                }
                row["not_done"] = _not_done(entry)
                # Replicates come by the dozen, and are listed on their experiment's page.
                theirs.update(() if "run" in record.protocol else record.runs)
        except NetcogError as error:
            row["problem"] = str(error)
        experiments.append(row)
    return {
        "storage": storage.root,
        "experiments": experiments,
        "runs": [run_row(one) for one in entries if one.kind == "run" and one.name not in theirs],
        "surveys": [entry for entry in entries if entry.kind == "survey"],
    }


def liveliest_run() -> str | None:
    """A run that is being stepped, or else the one that was stepped last."""

    def liveliness(entry: catalog.Entry) -> tuple[bool, float]:
        activity = activity_in(entry.folder)
        changed = activity.at or (entry.folder / RUN_FILE).stat().st_mtime
        return activity.state != "stopped", changed

    runs = [entry for entry in catalog.entries() if entry.kind == "run"]
    return max(runs, key=liveliness).name if runs else None
