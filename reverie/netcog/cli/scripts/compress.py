"""Smallville's `compress_sim_storage.py`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcog.cli.options import default_storage
from netcog.cli.terminal import say, warn
from netcog.minds.factory import MindFactory
from netcog.store.smallville.archive import run_folder_in
from netcog.store.smallville.export import compress_folder, compress_run


def compress_sim_storage(
    run: Annotated[
        str, Argument(metavar="RUN", help="A name in storage, or the path of a Smallville run.")
    ],
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Default: compressed_storage/RUN, beside storage.")
    ] = None,
) -> None:
    """Write the compressed replay that Smallville's demo page plays."""
    storage = default_storage()
    replays = storage.root.parent / "compressed_storage"
    path = storage.root / run if run in storage.smallville_names() else Path(run)
    if run in storage.run_names() or not (path.exists() or path.name != run):
        target = output or replays / run
        first = compress_run(storage, run, target, MindFactory())
    else:
        with run_folder_in(path) as folder:
            target = output or replays / folder.resolve().name
            first = compress_folder(folder, target)
    say(f"Wrote {target}")
    if first:
        warn(f"The replay begins at step {first}. Smallville's demo page needs one from step 0.")
