"""A run made from one of Smallville's base towns."""

from dataclasses import replace
from pathlib import Path

from netcog.engine.config import Config
from netcog.minds.access import Access
from netcog.store.creation import found_run
from netcog.store.runfile import Lineage
from netcog.store.smallville import find_map_folder, read_base_town
from netcog.store.storage import Storage, user_assets
from netcog.world.history import read_history


def import_town(
    storage: Storage,
    name: str,
    folder: Path,
    *,
    assets: Path | None = None,
    history: Path | None = None,
    find_history: bool = True,
) -> Path | None:
    """Returns the history file that was loaded: the given one, else the one beside the map."""
    storage.check_unused(name)
    asset_folders = [assets] if assets else user_assets()
    town = read_base_town(folder, asset_folders)
    map_folder = find_map_folder(folder, asset_folders).resolve()
    beside_map = map_folder / f"agent_history_init_n{len(town.residents)}.csv"
    if history is None and find_history and beside_map.is_file():
        history = beside_map
    if history is not None:
        town = replace(town, history=tuple(read_history(history, town.roster)))
    lineage = Lineage(folder.resolve().name, assets=str(map_folder.parent))
    found_run(storage, name, town, Config(), lineage, Access())
    return history
