"""A small town of two communities and one go-between, and what has spread in its runs."""

from functools import cache

from netcog.acts import applying
from netcog.acts.arguments import ActReader, fitted_policy
from netcog.engine.acts import Announce
from netcog.engine.config import Config
from netcog.minds.factory import MindFactory
from netcog.minds.settings import Choices
from netcog.store import spread
from netcog.store.config_changes import chosen_config
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage, RunFile
from netcog.town.sources.generated.districts import districts_of
from netcog.town.sources.generated.folder import generated_town
from netcog.town.sources.generated.people import populate
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.text.names import people_named

_RECIPE = Recipe(agents=12, communities=2, mixing=0, brokers=1, conscientious=1, extraverted=1)
_PEOPLE = populate(_RECIPE, districts_of(_RECIPE))
BROKER = next(one.name for one in _PEOPLE if one.is_broker)
HERE, THERE = (district.name for district in districts_of(_RECIPE))
COMMUNITY = {one.name: one.district.name for one in _PEOPLE}
SOURCE = next(name for name, group in COMMUNITY.items() if group == HERE and name != BROKER)
NEWS = "The old bridge will be closed all summer"


@cache
def two_communities():
    return generated_town("pair", _RECIPE)


def start_pair(storage, name, seed=0, mind=None, **settings):
    factory = MindFactory(Choices(mind=mind, town=settings))
    config = chosen_config(Config(), factory, seed)
    found_run(storage, name, two_communities(), config, Lineage("pair"), factory)


def do(run, kind, **arguments):
    """Do an act to a live run."""
    applying.apply(run, ActReader(run.file.town, run.world.now).act(kind, arguments))


def announce(run, policy, to=None):
    town = run.file.town
    applying.apply(run, Announce(fitted_policy(town, policy), people_named(town, to or ["all"])))


def stories_of(storage, name):
    with RunFile.open(storage.folder_of(name)) as file:
        return spread.stories(file, file.checkpoint().step)


def opinions_of(storage, name, step=None):
    with RunFile.open(storage.folder_of(name)) as file:
        return spread.opinions_at(file, file.checkpoint().step if step is None else step)
