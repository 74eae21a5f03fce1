"""Making the run file of a new run, and the checks that come first."""

import logging
import uuid
from contextlib import suppress
from dataclasses import replace

from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.memory.embedding import Vectors
from netcog.minds.factory import MindFactory
from netcog.store.runfile import Lineage, RunFile
from netcog.store.storage import Storage, user_assets
from netcog.town.sources.bases import bases_in, town_folders
from netcog.town.sources.history import check_ties_recognised
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError

_log = logging.getLogger(__name__)


def report_notes(town: Town) -> None:
    for note in town.notes:
        _log.warning("%s", note)
    check_ties_recognised(town.roster, town.history)


def check_new_name(storage: Storage, name: str) -> None:
    storage.check_unused(name)
    if name in readable_bases():
        raise NetcogError(f"'{name}' is the name of a base town. Give the run another name.")


def readable_bases() -> list[str]:
    """The names of the base towns. A town whose files have a mistake is skipped."""
    assets, names = user_assets(), set[str]()
    for folder in town_folders(assets):
        with suppress(NetcogError):
            names.update(bases_in(folder, assets))
    return sorted(names)


def found_run(
    storage: Storage, name: str, town: Town, config: Config, lineage: Lineage, factory: MindFactory
) -> None:
    family, lineage = uuid.uuid4().hex.encode(), replace(lineage, notes=town.notes)
    with storage.creating(name) as folder, RunFile.create(folder, town, lineage, family) as file:
        check_mind(config, factory, file)
        vectors = Vectors(factory.embedder(config.embedder, file.book))
        file.save(found_world(town, config, vectors), keep=True)


def check_mind(config: Config, factory: MindFactory, file: RunFile) -> None:
    """Fail before the run is made if the chosen mind lacks a key or a price."""
    if factory.choices.mind is not None:
        factory.mind(config.mind, file.book).close()
