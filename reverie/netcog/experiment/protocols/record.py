"""`experiment.json`: the protocol that an experiment is held to, and each amendment of it."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from netcog.core.registry import Stamp
from netcog.experiment.protocols.reading import PATH_KEYS, Source, announcements_in, flattened
from netcog.experiment.protocols.schema import Protocol, Replicated
from netcog.store.config_changes import check_stamps_loaded
from netcog.store.storage import EXPERIMENT_FILE, Storage, check_name, holding_lock
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import check_format, read_object
from netcog_analysis.base.output import write_json
from netcog_analysis.experiment.outcome_names import PERCEIVED_OUTCOMES

FORMAT_VERSION = 1
_AMENDABLE = ("budget", "prices")


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    protocol: dict[str, Any]
    """With every default filled in, so that a later release reads it the same."""
    inputs: dict[str, str]
    versions: dict[str, str]
    runs: list[str]
    amendments: list[dict[str, Any]] = []
    plugins: list[Stamp] = []

    def write(self, folder: Path) -> None:
        write_json(folder / EXPERIMENT_FILE, self.model_dump())


def read_record(storage: Storage, name: str) -> Record | None:
    path = storage.root / check_name(name, "experiment") / EXPERIMENT_FILE
    if not path.is_file():
        return None
    check_format(path, FORMAT_VERSION)
    try:
        return Record.model_validate(read_object(path))
    except ValidationError as error:
        place = error.errors()[0]["loc"][0]
        raise NetcogError(f"{path} is damaged at '{place}'. Restore it from a copy.") from None


def saved_source(storage: Storage, name: str) -> Source | None:
    record = read_record(storage, name)
    if record:
        check_stamps_loaded(f"The experiment '{name}'", record.plugins)
    return Source(storage.root / name / EXPERIMENT_FILE, record.protocol) if record else None


def holding(storage: Storage, name: str) -> AbstractContextManager[None]:
    busy = f"The experiment '{name}' is running elsewhere. Wait for it, or stop it there."
    return holding_lock(storage.root / name / ".experiment.lock", busy)


def spelt_out(protocol: Protocol) -> dict[str, Any]:
    document = protocol.model_dump(mode="json", exclude_none=True)
    if isinstance(protocol, Replicated):
        document |= {
            "replicates": protocol.n_replicates,
            "burn_in": protocol.burn_in_steps,
            "post_waves": protocol.waves_after,
            "contrasts": [contrast.name for contrast in protocol.chosen_contrasts],
        }
        # Without post-waves, the window follows the burn-in, which may be swept.
        document |= {"window": protocol.window_steps} if protocol.waves_after else {}
    return document


def with_saved_choices(protocol: Protocol, record: Record) -> Protocol:
    """Keep a saved budget that the protocol now leaves out, so that a limit is never lost.

    Nor may a later release's default change the primary outcome of an experiment that has begun.
    """
    document = protocol.model_dump(mode="json")
    is_unstated = "primary_outcome" in document.keys() - protocol.model_fields_set
    if is_unstated and record.protocol.get("primary_outcome") in PERCEIVED_OUTCOMES:
        document["primary_outcome"] = record.protocol["primary_outcome"]
    for section in _AMENDABLE:
        document[section] = record.protocol.get(section, {}) | document[section]
    return type(protocol).model_validate(document)


def amendments_to(record: Record, protocol: Protocol, name: str) -> list[dict[str, Any]]:
    """The changes that leave the design as it was. Any other is refused."""
    is_same_kind = ("run" in record.protocol) != isinstance(protocol, Replicated)
    saved = (
        spelt_out(type(protocol).model_validate(record.protocol))
        if is_same_kind
        else record.protocol
    )
    documents = (saved, spelt_out(protocol))
    # A file may move. What it says is held to by its digest.
    for event in (event for document in documents for event in announcements_in(document)):
        event["announce"] = Path(event["announce"]).name
    old, new = map(flattened, documents)
    changed = [
        key
        for key in {**old, **new}
        if old.get(key) != new.get(key) and not (key in PATH_KEYS and key in old and key in new)
    ]
    if refused := [key for key in changed if not _is_allowed(key, old.get(key), new.get(key))]:
        told = "; ".join(
            f"{key} was {old.get(key, 'not set')} and is now {new.get(key, 'not set')}"
            for key in refused[:5]
        )
        raise NetcogError(
            f"The experiment '{name}' was begun with another protocol: {told}. Only its budget, "
            "prices, concurrency and description can change, and replicates be added. To go on as "
            f"it was: netcog experiment --name {name}. For a new experiment, give another --name."
        )
    return [amendment(key, old.get(key), new.get(key)) for key in changed]


def amendment(key: str, old: object, new: object) -> dict[str, Any]:
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return {"time": now, "key": key, "from": old, "to": new}


def _is_allowed(key: str, old: Any, new: Any) -> bool:
    if key == "replicates":
        return bool(old and new and new > old)
    if key == "from_runs":
        return bool(old and new and new[: len(old)] == old)
    return key.partition(".")[0] in (*_AMENDABLE, "description", "published")


def check_unchanged(record: Record, inputs: Mapping[str, str], versions: Mapping[str, str]) -> None:
    """Refuse changed inputs or versions, so that the rest runs as the first part did."""
    changed = [what for what, digest in inputs.items() if record.inputs.get(what, digest) != digest]
    changed += [
        f"netcog's {part}"
        for part in ("engine", "prompts")
        if record.versions[part] != versions[part]
    ]
    if changed:
        raise NetcogError(
            f"Since this experiment began, with netcog {record.versions['netcog']}, there has been "
            f"a change in {' and '.join(changed)}. Undo it to go on, or start anew with "
            "another --name."
        )


def check_free(storage: Storage, names: list[str], *, can_rename: bool = True) -> None:
    if taken := [name for name in names if os.path.lexists(storage.root / name)]:
        raise NetcogError(
            f"'{taken[0]}' already exists in {storage.root}, and is not this experiment's. "
            f"{'Give another name, set' if can_rename else 'Set'} NETCOG_STORAGE to another "
            f"folder, or remove it with 'netcog delete {taken[0]}'."
        )


def delete_experiment(storage: Storage, name: str, record: Record) -> None:
    with holding(storage, name):
        runs = list(filter(storage.has_run, record.runs))
        for run in runs:
            storage.check_idle(run)  # All or none.
        for run in runs:
            storage.delete(run)
    storage.discard(name)
