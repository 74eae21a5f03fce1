"""Acts as a newcomer types them, and the words in which they are reported."""

import pytest

from netcog import NetcogError, open_run
from netcog.acts.arguments import ActReader, words_in
from netcog.engine.acts import Announce, story_text
from netcog.town.policy import Policy
from netcog_analysis.data.prose import act_history
from netcog_analysis.data.spread_rows import Act
from support.spreading import BROKER, HERE, NEWS, SOURCE, THERE, start_pair, two_communities

CLUB = f"{HERE} Social Club"


def reader():
    return ActReader(town := two_communities(), town.start)


def typed(line):
    return reader().from_words(words_in(line))


@pytest.mark.parametrize("quotes", ['""', "''", "\u201c\u201d"])
def test_places_and_names_may_be_quoted(quotes):
    assert reader().act("close", {"place": CLUB.join(quotes)}) == typed(f'close "{CLUB}"')
    assert reader().act("remove", {"name": SOURCE.join(quotes)}).name == SOURCE


def test_all_is_everyone_and_a_mistake_is_shown_the_choices():
    assert typed(f'tell All "{NEWS}"').to == tuple(sorted(two_communities().roster))
    with pytest.raises(NetcogError, match=r"Write: tell TO\.\.\. TEXT .* with quotes"):
        typed(f"tell {SOURCE} {NEWS}")
    with pytest.raises(NetcogError, match=f"The groups are .*{THERE}"):
        reader().people(["Renters"])
    with pytest.raises(NetcogError, match=f"The public buildings are .*{CLUB}") as refusal:
        typed('close "the pub"')
    assert "Road" not in str(refusal.value)


def test_python_refuses_values_of_the_wrong_type_in_words(storage):
    start_pair(storage, "a")
    with open_run("a", storage=storage.root) as run:
        for mistake in (
            lambda: run.tell(NEWS, [3]),
            lambda: run.tell(NEWS, label=3),
            lambda: run.gather(SOURCE, "a party", place=CLUB, time=17),
            lambda: run.gather(SOURCE, "a party", place=CLUB, time="17:00", minutes="an hour"),
            lambda: run.gather(SOURCE, "a party", place=CLUB, time="17:00", minutes=1.5),
            lambda: run.shock("remove", 3),
        ):
            with pytest.raises(NetcogError, match=r"a (valid )?string|whole number|valid integer"):
                mistake()


def test_a_removal_and_a_closure_show_in_the_news_and_at_a_gathering(storage, cli):
    start_pair(storage, "a")
    with open_run("a", storage=storage.root) as run:
        run.tell(NEWS, SOURCE)
        run.shock("remove", SOURCE)
        run.shock("remove", BROKER)
        run.shock("close", CLUB)
        run.step(1)
        host = reader().people([THERE])[-1]
    assert "Known to 0 of the 10 still in the town, from 1" in cli("news", "a").out
    party = cli("gather", "a", host, "a party", "--place", CLUB, "--time", "17:00")
    assert (party.code, "that place is closed" in party.err) == (0, True), party.err


@pytest.mark.parametrize(("title", "said"), [("a rent cap", "A rent cap"), ("eBike tax",) * 2])
def test_an_announcement_begins_as_a_sentence_does(title, said):
    assert story_text(Announce(Policy(title, ""), ())) == f"{said} has been announced."


def test_closed_rooms_are_named_in_words():
    closed = Act(5, 1, "close", "the Ville:College:hall; the Ville:College:library")
    assert act_history([closed]) == ["At step 5, College (hall, library) was closed."]
