"""Making a package for a journal, and verifying one."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from netcog.cli.commands.experiments import one_thread_each
from netcog.cli.options import AsJson, Plugins, default_storage
from netcog.cli.terminal import progress_bar, say, say_json, warn

_MOST_PROBLEMS_SHOWN = 10


def publish(
    name: Annotated[str, Argument(metavar="NAME", help="An experiment or a run.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.", show_default=False)],
    keep_paths: Annotated[
        bool, Option("--keep-paths", help="Publish even if a run holds a local path.")
    ] = False,
    plugin: Plugins = None,
) -> None:
    """Write a methods section, figures, tables, tidy data, networks for R, and an archive."""
    one_thread_each()
    from netcog.publishing import package

    out = out.expanduser()
    storage = default_storage()
    for note in package.publish(
        storage, name, out, lambda x: warn(f"{x}..."), keeps_paths=keep_paths
    ):
        warn(f"Note: {note}")
    say(f"The package is in {out}. Start with its README.md and methods.md.")
    say(f"To check it: netcog verify {out}")


def verify(
    archive: Annotated[Path, Argument(metavar="ARCHIVE", help="archive.zip, or its folder.")],
    as_json: AsJson = False,
    plugin: Plugins = None,
) -> None:
    """Replay and analyse a published archive with no key, and say if every number comes back."""
    one_thread_each()
    from netcog.publishing import verifying

    with progress_bar("Replaying") as show:
        found = verifying.verify(archive.expanduser(), show)
    if as_json:
        say_json({"verified": not found.problems, **asdict(found)})
    elif found.problems:
        say("\n".join(["Not verified.", *found.problems[:_MOST_PROBLEMS_SHOWN]]))
        if n_more := len(found.problems[_MOST_PROBLEMS_SHOWN:]):
            say(f"There are {n_more:,} more. --json lists them.")
    else:
        say(f"Verified {found.name}: every number came back.")
        say(f"Runs replayed: {found.n_runs:,}. Waves asked again: {found.n_waves:,}.")
        say(f"Files compared: {found.n_tables:,}, with {found.n_rows:,} lines.")
        say("Figures, prose and LaTeX are not checked.")
    raise typer.Exit(1 if found.problems else 0)
