"""A run made from a Smallville folder: a base town, or a run that was saved part way."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from netcog.engine.config import Config
from netcog.engine.founding import plant_history
from netcog.memory.embedding import Vectors
from netcog.minds.factory import MindFactory
from netcog.minds.llm.embedder import EndpointEmbedder
from netcog.store.config_changes import chosen_config
from netcog.store.imported import Imported, import_of
from netcog.store.new_runs import check_mind, check_new_name, found_run, report_notes
from netcog.store.runfile import Lineage, RunFile
from netcog.store.smallville.archive import run_folder_in
from netcog.store.smallville.recovery import blank_world, recover
from netcog.store.smallville.saved import SavedRun, read_saved_run
from netcog.store.smallville.vectors import saved_vectors
from netcog.store.storage import Storage, user_assets
from netcog.town.sources.declared_ties import declared_in
from netcog.town.sources.folder import tie_grids
from netcog.town.sources.history import history_in_file
from netcog.town.sources.problems import Findings
from netcog.town.town import Statement


@dataclass(frozen=True)
class ImportOutcome:
    history: Path | None
    """The history file that was loaded."""
    recovered: Imported | None = None
    """None for a base town."""
    vectors_kept: int = 0


def import_run(
    storage: Storage,
    name: str,
    path: Path,
    factory: MindFactory,
    *,
    seed: int | None = None,
    assets: Path | None = None,
    history: Path | None = None,
    find_history: bool = True,
    ties: Path | None = None,
) -> ImportOutcome:
    """Import a Smallville folder, unchanged. Only a base town gets the history beside its map."""
    check_new_name(storage, name)
    config = chosen_config(Config(), factory, seed)
    with run_folder_in(path) as folder:
        saved = read_saved_run(folder, [assets] if assets else user_assets(), path)
        beside_map = saved.map_folder / f"agent_history_init_n{len(saved.town.roster)}.csv"
        if history is None and find_history and saved.is_base and beside_map.is_file():
            history = beside_map
        roster, findings = saved.town.roster, Findings()
        statements = declared_in(tie_grids(ties, findings), roster, findings) if ties else []
        statements += history_in_file(history, roster, findings) if history else []
        findings.raise_any()
        notes = (*saved.town.notes, *findings.noted())
        town = replace(saved.town, history=tuple(statements), notes=notes)
        report_notes(town)
        is_unpacked = path.is_file() and path.name in saved.map_folder.parts
        maps = None if is_unpacked else str(saved.map_folder.parent)
        lineage = Lineage(town.name, assets=maps, notes=notes)
        if saved.is_base:
            found_run(storage, name, town, config, lineage, factory)
            is_gone = is_unpacked and history == beside_map
            return ImportOutcome(path / beside_map.name if is_gone else history)
        family = uuid.uuid4().hex.encode()
        with (
            storage.creating(name) as draft,
            RunFile.create(draft, saved.town, lineage, family) as file,
        ):
            kept = _fill(file, saved, config, factory, statements)
            return ImportOutcome(history, import_of(file), kept)


def _fill(
    file: RunFile,
    saved: SavedRun,
    config: Config,
    factory: MindFactory,
    history: Sequence[Statement],
) -> int:
    """Returns how many vectors were kept. Others are made when first needed, like any memory's."""
    check_mind(config, factory, file)
    embedder, kept = factory.embedder(config.embedder, file.book), {}
    if isinstance(embedder, EndpointEmbedder) and embedder.name == saved.meta.embedder:
        embedder.keep(kept := saved_vectors(saved))
    world = blank_world(saved, config, Vectors(embedder))
    if saved.meta.last_step:
        # Never resumed from. It gives the earlier steps a config, by which they can be surveyed.
        file.save(world, keep=True)
    world = recover(saved, world, saved.town.name)
    file.save(world, keep=True)
    if plant_history(world, history):
        file.save(world, keep=True)
    return len(kept)
