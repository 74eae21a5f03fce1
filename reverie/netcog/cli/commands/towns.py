"""The `netcog town` commands."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.commands import town_check
from netcog.cli.terminal import say
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.town.sources.generated.recipe import Recipe

_BROKERS_NAMED = 10


def new(
    name: Annotated[str, Argument(metavar="NAME", show_default=False)],
    agents: Annotated[
        int | None, Option(metavar="N", help="How many people. With --scenario, 100.")
    ] = None,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Gives its groups, trends and characters.")
    ] = None,
    segregation: Annotated[
        float | None,
        Option(metavar="SHARE", help="How far its groups live apart, from 0 to 1. Default: 0.5."),
    ] = None,
    communities: Annotated[
        int | None, Option(metavar="N", help="Default: one for every 25 people.")
    ] = None,
    mixing: Annotated[
        float | None,
        Option(metavar="SHARE", help="Who work in another community, from 0 to 1. Default: 0.1."),
    ] = None,
    brokers: Annotated[
        int, Option(metavar="N", help="People who divide their day between two communities.")
    ] = 0,
    trait: Annotated[
        list[str] | None,
        Option(
            metavar="TRAIT=SHARE",
            help="Who are extraverted, open, conscientious, agreeable or anxious. Default: 0.5.",
        ),
    ] = None,
    neutral_names: Annotated[
        bool, Option("--neutral-names", help="Invented names, which show no family.")
    ] = False,
    seed: Annotated[int, Option(help="The same options and seed give the same town.")] = 0,
) -> None:
    """Generate a base town: a map, households, workplaces and personas."""
    from netcog.scenario.schema import read_scenario
    from netcog.store.storage import own_assets
    from netcog.town.sources.generated.characters import Characters
    from netcog.town.sources.generated.folder import PLANTED_FILE, new_town

    recipe = _recipe(
        trait or [],
        **_population(agents, scenario, segregation),
        communities=communities,
        mixing=mixing,
        brokers=brokers,
        neutral_names=neutral_names,
        seed=seed,
    )
    _check_unused(name)
    characters = Characters()
    if scenario is not None:
        path = scenario.expanduser()
        characters = read_scenario(path, needs_stakes=False).characters(path)
    people = new_town(own_assets(), name, recipe, characters)
    say(f"Made {own_assets() / name}")
    say(
        f"People: {recipe.agents}. Communities: {recipe.n_communities}. "
        f"Commuters: {recipe.n_commuters}. {PLANTED_FILE} there says who is who."
    )
    if recipe.groups:
        counts = Counter(person.group_name for person in people)
        say(f"Groups: {', '.join(f'{one.name} {counts[one.name]}' for one in recipe.groups)}.")
    if 0 < brokers <= _BROKERS_NAMED:
        say(f"Brokers: {', '.join(person.name for person in people if person.is_broker)}.")
    say(f"To run it: netcog run {name}-1 --from {name} --steps 1800")


def _population(
    agents: int | None, scenario: Path | None, segregation: float | None
) -> dict[str, object]:
    from netcog.scenario.schema import USUAL_AGENTS, read_scenario

    given = {"agents": agents, "segregation": segregation}
    keys: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    if scenario is not None:
        read = read_scenario(scenario.expanduser(), needs_stakes=False)
        return {"agents": USUAL_AGENTS, **read.town_keys, **keys}
    if agents is None:
        raise typer.BadParameter("Give --agents, or a --scenario.")
    if segregation is not None:
        raise typer.BadParameter("--segregation is of a scenario's groups. Give --scenario too.")
    return keys


def _recipe(traits: list[str], **options: object) -> "Recipe":
    from pydantic import ValidationError

    from netcog.town.sources.generated.recipe import Recipe
    from netcog_analysis.base.vocabulary import TRAITS

    for typed in traits:
        trait, _, share = (part.strip() for part in typed.casefold().partition("="))
        if trait not in TRAITS or not share:
            raise NetcogError(
                f"Cannot read --trait {typed}. Write it as in --trait extraverted=0.8. "
                f"The traits are {', '.join(TRAITS)}."
            )
        options[trait] = share
    try:
        return Recipe.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise NetcogError(f"Cannot make that town: {first['ctx']['error']}.") from None
        key = first["loc"][0]
        flag = f"--trait {key}" if key in TRAITS else f"--{key}"
        raise NetcogError(f"{first['msg'].replace('Input', flag, 1)}.") from None


def _check_unused(name: str) -> None:
    from netcog.store.new_runs import readable_bases
    from netcog.store.storage import Storage, own_assets
    from netcog.town.sources.bases import BUNDLED_TOWNS, checked_base_name
    from netcog.town.sources.problems import SourceError

    try:
        checked_base_name(name)
    except SourceError as error:
        raise NetcogError(f"{name!r} cannot be a town's name: {error}.") from None
    # A folder with the name of a bundled town's would take the place of that town's files.
    folders = (own_assets() / name, BUNDLED_TOWNS / name, Storage.at().root / name)
    if name in readable_bases() or any(folder.exists() for folder in folders):
        raise NetcogError(f"There is already a town or a run named '{name}'. Choose another name.")


app = typer.Typer(help="Make and check base towns.", no_args_is_help=True)
app.command()(new)
app.command()(town_check.check)
