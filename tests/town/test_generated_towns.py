"""Generated towns: sound for any recipe, and with the structure that was asked for."""

from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.metrics import adjusted_rand_score

from netcog.store.eventlog import count_by_pair
from netcog.store.runfile import RunFile
from netcog.town.sources.generated.districts import districts_of
from netcog.town.sources.generated.folder import generated_town
from netcog.town.sources.generated.people import populate
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.sources.generated.streets import map_document
from netcog.town.sources.toml_files import MAX_MAP_SIDE, MAX_PEOPLE
from netcog.town.text.relations import background_ties
from netcog_analysis.base import network
from support.experiments import write_protocol
from support.runs import contents_of, read_rows, talks_of


def people_of(**options):
    recipe = Recipe(**options)
    return populate(recipe, districts_of(recipe))


@settings(max_examples=12)
@given(
    st.integers(1, 30), st.integers(1, 4), st.floats(0, 1), st.integers(0, 2), st.integers(0, 99)
)
def test_any_recipe_makes_a_sound_town(agents, communities, mixing, brokers, seed):
    joins = {"mixing": mixing, "brokers": brokers} if communities > 1 else {}
    try:
        recipe = Recipe(agents=agents, communities=communities, seed=seed, **joins)
    except ValidationError:
        assume(False)
    town = generated_town("any", recipe)  # Loading checks that each room can be reached.
    sizes = Counter(resident.persona.group for resident in town.residents)
    assert (sizes.total(), len(sizes)) == (agents, communities)
    assert max(sizes.values()) - min(sizes.values()) <= 1
    assert not any(tie.needs_review for tie in background_ties(town.roster, town.history))


@pytest.mark.parametrize("communities", [1, 80, 500])
@pytest.mark.parametrize("neutral_names", [False, True])
def test_the_largest_towns_fit_the_map_and_have_no_namesakes(communities, neutral_names):
    recipe = Recipe(agents=MAX_PEOPLE, communities=communities, neutral_names=neutral_names)
    districts = districts_of(recipe)
    document = map_document("w", districts)
    assert max(document["width"], document["height"]) <= MAX_MAP_SIDE
    if communities == 80:
        assert len({person.name for person in populate(recipe, districts)}) == MAX_PEOPLE


def test_commuters_and_brokers_are_as_many_as_asked_and_work_elsewhere():
    people = people_of(agents=60, communities=3, mixing=0.2, brokers=3)
    assert Counter(one.role for one in people) == {"local": 45, "commuter": 12, "broker": 3}
    brokers = [one for one in people if one.is_broker]
    assert len({one.district.name for one in brokers}) == 3
    for broker in brokers:
        morning, afternoon = broker.jobs
        assert morning.district is broker.district is not afternoon.district


def test_a_traits_share_changes_that_trait_and_nothing_else():
    few, many = (people_of(agents=40, extraverted=share) for share in (0.25, 0.75))
    assert [sum("extraverted" in one.traits for one in town) for town in (few, many)] == [10, 30]
    for before, after in zip(few, many, strict=True):
        assert after.traits in (before.traits, before.traits | {"extraverted"})
        assert (before.name, before.household, before.jobs) == (
            after.name,
            after.household,
            after.jobs,
        )


def test_families_share_a_surname_unless_names_are_neutral():
    couples = [one for one in people_of(agents=50) if one.household.kinship == "couple"]
    assert len({one.name.split()[1] for one in couples}) == len(couples) / 2 > 0
    words = [word for one in people_of(agents=50, neutral_names=True) for word in one.name.split()]
    assert len(set(words)) == 100


def test_the_same_seed_writes_the_same_files_and_another_does_not(cli, assets):
    for name, seed in (("one", 1), ("same", 1), ("other", 2)):
        assert cli("town", "new", name, "--agents", 12, "--seed", seed).code == 0
    one, same, other = (
        (assets / name / "cast.toml").read_text() for name in ("one", "same", "other")
    )
    assert one == same != other
    assert cli("town", "check", "one").code == 0


def test_louvain_finds_the_planted_communities_in_the_conversations(cli, assets, storage):
    cli("town", "new", "three", "--agents", 45, "--communities", 3, "--mixing", 0.05)
    assert cli("run", "morning", "--from", "three", "--steps", 1800).code == 0
    planted = {row["name"]: row["community"] for row in read_rows(assets / "three/planted.csv")}
    counts = count_by_pair(talks_of(storage, "morning"))
    groups = network.communities(network.tie_graph(sorted(planted), counts))
    found = {name: number for number, group in enumerate(groups) for name in group}
    assert adjusted_rand_score([planted[name] for name in found], list(found.values())) >= 0.7
    assert any(planted[one] != planted[other] for one, other in counts)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("a", "--agents", 2001), "--agents should be less than or equal to 2000"),
        (("a", "--agents", 10, "--communities", 3), "10 agents make at most 2"),
        (("a", "--agents", 10, "--brokers", 1), "Ask for 2 communities or more"),
        (("a", "--agents", 50, "--mixing", 1, "--brokers", 1), "leaves too few for 1 brokers"),
        (("a", "--agents", 50, "--mixing", "nan"), "--mixing should be a finite number"),
        (("a", "--agents", 10, "--trait", "open=80"), "--trait open should be less than or equal"),
        (("a", "--agents", 10, "--trait", "brave=1"), "The traits are extraverted, open"),
        (("../a", "--agents", 10), "cannot be a town's name"),
        (("the_ville", "--agents", 10), "There is already a town or a run"),
        (("base_the_ville_n8", "--agents", 10), "There is already a town or a run"),
    ],
)
def test_a_bad_recipe_is_explained_and_makes_nothing(cli, assets, arguments, complaint):
    outcome = cli("town", "new", *arguments)
    assert (outcome.code, complaint in outcome.err) == (1, True), outcome.err
    assert contents_of(assets) == {}


def test_a_protocol_sweeps_a_traits_share_over_the_same_people(cli, storage, tmp_path):
    changes = {"town": None, "generate.agents": 6, "sweep.generate.extraverted": [0, 1]}
    short = {"replicates": 1, "burn_in": 60, "post_waves": [60]}
    outcome = cli("experiment", write_protocol(tmp_path, changes | short), "--jobs", 1)
    assert outcome.code == 0, outcome.err
    towns = []
    for condition in (1, 2):
        with RunFile.open(storage.folder_of(f"small-c{condition}-r01-burn-in")) as file:
            towns.append(file.town)
    shy, lively = ([one.persona.sociability for one in town.residents] for town in towns)
    assert towns[0].roster == towns[1].roster
    assert max(shy) < 0.5 < min(lively)


def test_one_towns_broken_file_does_not_stop_another_from_running(cli, assets):
    cli("town", "new", "sound", "--agents", 2)
    (assets / "broken").mkdir()
    (assets / "broken" / "bases.toml").write_text("[oops")
    assert cli("run", "a", "--from", "sound", "--steps", 0).code == 0
    assert "bases.toml is not valid TOML" in cli("run", "b", "--from", "oops", "--steps", 0).err
