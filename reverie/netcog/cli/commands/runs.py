"""Listing, importing and removing runs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    RunName,
    default_storage,
)
from netcog.cli.terminal import dollars, say, say_json, say_table, warn
from netcog_analysis.errors import NetcogError


def status(name: RunName, as_json: AsJson = False) -> None:
    """Show where a run stands."""
    from netcog.cli import actions
    from netcog.store.status import status_of

    (say_json if as_json else actions.report_status)(status_of(default_storage(), name))


def runs(as_json: AsJson = False) -> None:
    """List the runs, with their lineage, mind and cost."""
    from netcog.cli import actions
    from netcog.store.status import status_of

    storage = default_storage()
    found, unreadable, experiments = [], {}, storage.experiment_names()
    for name in storage.run_names():
        try:
            found.append(status_of(storage, name))
        except NetcogError as error:
            unreadable[name] = str(error)
            warn(f"Cannot read '{name}': {error}")
    if as_json:
        listing = {"runs": found, "experiments": experiments, "unreadable": unreadable}
        say_json({"storage": str(storage.root), **listing})
    elif found:
        keys = ("step", "agents", "mind", "seed")
        rows = [
            (
                s["run"],
                actions.parent_of(s),
                *(s[key] for key in keys),
                dollars(s["cost_usd"]),
                ", ".join(s["waves"]),
            )
            for s in found
        ]
        say_table([("run", "from", *keys, "cost", "waves"), *rows])
        if experiments:
            say(f"Experiments: {', '.join(experiments)}")
    elif not unreadable:
        say(f"There are no runs in {storage.root} yet. Try 'netcog demo'.")


def delete(
    name: RunName,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a run, or an experiment and its runs, for good. Other forks are not affected."""
    from netcog.experiment.protocols.record import delete_experiment, read_record

    storage = default_storage()
    record = read_record(storage, name) if name in storage.experiment_names() else None
    what = f"its {len(record.runs)} runs" if record else "all its waves"
    folder = storage.root / name if record else storage.folder_of(name)
    if not yes:
        try:
            yes = typer.confirm(f"Delete {folder} with {what}?")
        except typer.Abort:
            say()
    if not yes:
        raise NetcogError(f"'{name}' was not deleted. Answer 'y', or pass --yes.")
    if record:
        delete_experiment(storage, name, record)
    else:
        storage.delete(name)
    say(f"Deleted {name}.")


def import_(
    path: Annotated[Path, Argument(metavar="PATH", help="One of Smallville's base town folders.")],
    name: RunName,
    assets: Annotated[Path | None, Option(metavar="DIR", help="Where its map is.")] = None,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="A history CSV. Default: the one beside the map.")
    ] = None,
    no_history: Annotated[bool, Option("--no-history", help="Load no history.")] = False,
) -> None:
    """Make a run from one of Smallville's base towns, with its map and history."""
    from netcog.cli import actions
    from netcog.store.importing import import_town

    if history and no_history:
        raise NetcogError("Give --history or --no-history, not both.")
    storage = default_storage()
    loaded = import_town(
        storage, name, path, assets=assets, history=history, find_history=not no_history
    )
    say(f"Imported {path}, with {f'the history in {loaded}' if loaded else 'no history'}.")
    actions.report_position(storage, name)
