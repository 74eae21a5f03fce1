"""Listing, importing, exporting and removing runs."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    RunName,
    Seed,
    default_storage,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import dollars, progress_bar, say, say_json, say_table, warn
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory


def status(name: RunName, as_json: AsJson = False) -> None:
    """Show where a run stands."""
    from netcog.cli import operations
    from netcog.store.status import status_of

    (say_json if as_json else operations.report_status)(status_of(default_storage(), name))


def runs(as_json: AsJson = False) -> None:
    """List the runs, with their lineage, mind and cost."""
    from netcog.cli import operations
    from netcog.store.status import status_of

    storage = default_storage()
    found, unreadable, experiments = [], {}, storage.experiment_names()
    folders = storage.smallville_names()
    for name in storage.run_names():
        try:
            found.append(status_of(storage, name))
        except NetcogError as error:
            unreadable[name] = str(error)
            warn(f"Cannot read '{name}': {error}")
    if as_json:
        listing = {"runs": found, "experiments": experiments, "unreadable": unreadable}
        say_json({"storage": str(storage.root), **listing, "smallville": folders})
        return
    if found:
        keys = ("step", "agents", "mind", "seed")
        rows = [
            (
                s["run"],
                operations.parent_of(s),
                *(s[key] for key in keys),
                dollars(s["cost_usd"]),
                ", ".join(s["waves"]),
            )
            for s in found
        ]
        say_table([("run", "from", *keys, "cost", "waves"), *rows])
        if experiments:
            say(f"Experiments: {', '.join(experiments)}")
    elif not (unreadable or folders):
        say(f"There are no runs in {storage.root} yet. Try 'netcog demo'.")
    if folders:
        say(f"Smallville folders, to fork with --from or at the prompt: {', '.join(folders)}")


def delete(
    name: RunName,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a run, or an experiment and its runs, for good. Other forks are not affected."""
    from netcog.experiment.protocols.record import delete_experiment, read_record

    storage = default_storage()
    record = read_record(storage, name) if name in storage.experiment_names() else None
    what = f"its {len(record.runs)} runs" if record else "all its waves"
    folder = storage.root / name if record or storage.is_remnant(name) else storage.folder_of(name)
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


@with_flags("factory", model_flags)
def import_(
    path: Annotated[Path, Argument(metavar="PATH", help="A run's folder, or an archive of it.")],
    name: RunName,
    factory: "MindFactory",
    assets: Annotated[Path | None, Option(metavar="DIR", help="Where its map is.")] = None,
    history: Annotated[
        Path | None,
        Option(metavar="FILE", help="A history CSV. For a base town, the one beside the map."),
    ] = None,
    no_history: Annotated[bool, Option("--no-history", help="Load no history.")] = False,
    ties: Annotated[
        Path | None, Option(metavar="FILE", help="A table of Name and Other: who is tied to whom.")
    ] = None,
    seed: Seed = None,
) -> None:
    """Make a run from one of Smallville's: a saved run, or a base town."""
    from netcog.cli import operations
    from netcog.store.importing import import_run

    if history and no_history:
        raise NetcogError("Give --history or --no-history, not both.")
    storage, finds = default_storage(), not no_history
    outcome = import_run(
        storage,
        name,
        path,
        factory,
        seed=seed,
        assets=assets,
        history=history,
        find_history=finds,
        ties=ties,
    )
    loaded = f"the history in {outcome.history}" if outcome.history else "no history"
    if (recovered := outcome.recovered) is None:
        say(f"Imported {path}, with {loaded}.")
    else:
        say(f"Imported {path}" + (f", and added {loaded}." if outcome.history else "."))
        kept = f"{outcome.vectors_kept:,} kept; any other" if outcome.vectors_kept else "none kept;"
        facts = {
            "memories": f"{recovered.memories:,}",
            "conversations": f"{recovered.conversations:,}",
            "positions": f"from step {recovered.positions_from}",
            "vectors": f"{kept} memories are embedded anew when first recalled",
            "exposure": f"{recovered.sightings:,} remembered sightings of others' conversations; "
            "any that left no memory are lost",
        }
        say_table((f"  {key}", value) for key, value in facts.items())
        operations.report_doubts(storage, name)
    operations.report_position(storage, name)


@with_flags("factory", model_flags)
def export(
    name: RunName,
    path: Annotated[Path, Argument(metavar="PATH", help="A new folder.")],
    factory: "MindFactory",
) -> None:
    """Write a run in Smallville's layout, with its map. The vectors are those of --embedder."""
    from netcog.store.smallville.export import export_run

    with closing(factory), progress_bar(f"Exporting {name}") as show:
        left_behind = export_run(default_storage(), name, path, factory, show)
    say(f"Exported {name} to {path}.")
    if left_behind:
        warn(
            f"Note: Smallville's layout cannot hold {'; '.join(left_behind)}. "
            "To keep everything, copy the run's own folder."
        )
