"""From a recipe to a town's folder, or to the town itself."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import tomli_w

from netcog.town.sources.bases import load_base
from netcog.town.sources.generated.characters import Characters
from netcog.town.sources.generated.districts import districts_of
from netcog.town.sources.generated.lives import cast_entry, entry_among_characters, histories
from netcog.town.sources.generated.people import Person, cast_as, populate
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.sources.generated.streets import map_document
from netcog.town.sources.graph_file import GRAPH_FILE, as_document
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import write_csv, write_json, write_text
from netcog_analysis.base.scratch import scratch_path

PLANTED_FILE = "planted.csv"
_PLANTED_COLUMNS = ("name", "community", "works_in", "role", "traits", "group")
_START = datetime(2023, 2, 13, 8)
_HISTORY_FILE = "history.csv"
_WORLD = "the Town"
_NOBODY = Characters()


def new_town(
    assets: Path, name: str, recipe: Recipe, characters: Characters = _NOBODY
) -> list[Person]:
    """Make the folder `name` in `assets`, whole or not at all."""
    with scratch_path(assets) as scratch:
        scratch.mkdir(parents=True)
        people = _write_town(scratch / name, name, recipe, characters)
        (scratch / name).rename(assets / name)
    return people


def _write_town(folder: Path, name: str, recipe: Recipe, characters: Characters) -> list[Person]:
    districts = districts_of(recipe)
    people = populate(recipe, districts)
    if len(characters.members) > len(people):
        raise NetcogError(
            f"{len(characters.members)} characters need as many agents, and there are "
            f"{len(people)}. Ask for more agents, or remove characters from the scenario."
        )
    cast_as(characters.members, people)
    entry_of = entry_among_characters if characters.members else cast_entry
    documents = {
        "map.toml": map_document(_WORLD, districts),
        "cast.toml": {"person": list(map(entry_of, people))},
        "bases.toml": {name: {"start": _START, "history": _HISTORY_FILE}},
    }
    options = indent(tomli_w.dumps(recipe.model_dump(exclude_none=True)), "#   ")
    heading = f"# Made by netcog town new, and yours to edit. Its recipe:\n{options}\n"
    for file_name, document in documents.items():
        write_text(folder / file_name, heading + tomli_w.dumps(document, multiline_strings=True))
    pasts = histories(people, recipe.background)
    whispers = ((owner, "; ".join(told)) for owner, told in pasts.items() if told)
    write_csv(folder / _HISTORY_FILE, ("Name", "Whisper"), whispers)
    write_csv(folder / PLANTED_FILE, _PLANTED_COLUMNS, map(_as_planted, people))
    if characters.graph:
        write_json(folder / GRAPH_FILE, as_document(characters.graph))
    if ties := list(characters.ties()):
        write_csv(folder / "ties.csv", ("Name", "Other", "Relation", "Statement"), ties)
    return people


def _as_planted(person: Person) -> tuple[str, ...]:
    places = (person.district.name, person.jobs[-1].district.name)
    return (person.name, *places, person.role, " ".join(sorted(person.traits)), person.group_name)


def generated_town(name: str, recipe: Recipe, characters: Characters = _NOBODY) -> Town:
    """Generate a town through temporary files, so that it matches `netcog town new` exactly."""
    with TemporaryDirectory() as assets:
        _write_town(Path(assets) / name, name, recipe, characters)
        return load_base(name, [Path(assets)])
