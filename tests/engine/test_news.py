"""News travels by conversation alone, and gatherings bring those who accept."""

import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog import NetcogError, open_run
from netcog.checks.replay import replay_run
from netcog.engine.journal import EventKind
from netcog.engine.stories import says
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.town.map.tiles import building_of
from netcog.town.moments import read_moment
from support.mock_endpoint import MIND, chat
from support.runs import hash_of, talks_of
from support.spreading import BROKER, COMMUNITY, HERE, NEWS, SOURCE, THERE, start_pair, stories_of

EVENING = 5000
CLUB = f"{HERE} Social Club"


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    """A day with a piece of news and a party. In `cut`, the go-between is isolated."""
    storage = Storage.at(tmp_path_factory.mktemp("news"))
    for name in ("open", "cut"):
        start_pair(storage, name)
        with open_run(name, storage=storage.root) as run:
            if name == "cut":
                run.shock("isolate", BROKER, force=True)
            run.tell(NEWS, SOURCE)
            run.gather(SOURCE, "a birthday party", place=CLUB, time="19:30", label="party")
            run.step(EVENING)
    return storage


def assert_every_knower_has_a_chain(file, story):
    """From memories and spoken lines, not from the events that the story's record is made of."""
    step, claim = file.checkpoint().step, str(story.event)
    holders = {
        name
        for name in file.town.roster
        for memory in file.stream_of(name, step).memories
        if claim in {one.id for one in memory.claims}
    }
    reached = dict.fromkeys(story.sources)
    lines = (
        (line, talk) for talk in eventlog.conversations(file, step) for line in talk.utterances
    )
    for line, talk in sorted(lines, key=lambda pair: pair[0].id):
        if claim in {told["claim"]["id"] for told in line.data["claims"]}:
            assert line.agent in reached
            reached.setdefault(talk.others_than(line.agent)[0], line.agent)
    assert holders == reached.keys()
    assert {name: one.source for name, one in story.hearings.items()} == reached


@pytest.mark.parametrize("run", ["open", "cut"])
def test_nobody_knows_without_a_chain_of_conversations_to_the_source(lived, run):
    with RunFile.open(lived.folder_of(run)) as file:
        for story in stories_of(lived, run).values():
            assert story.sources == [SOURCE]
            assert len(story.hearings) > 2
            assert_every_knower_has_a_chain(file, story)
        for name in set(COMMUNITY) - stories_of(lived, run)["news"].hearings.keys():
            assert not any(
                "old bridge" in one.text for one in file.stream_of(name, EVENING).memories
            )


def test_isolating_the_go_between_stops_the_news_from_crossing(lived):
    def communities(run):
        return {COMMUNITY[name] for name in stories_of(lived, run)["news"].hearings}

    assert communities("open") == {HERE, THERE}
    assert communities("cut") == {HERE}


def test_those_who_accept_walk_there_and_are_counted(lived):
    party = stories_of(lived, "open")["party"]
    assert party.venue.start == 11.5 * 360
    assert 0 < len(party.accepted) < len(party.invited)
    middle = (party.venue.start + party.venue.end) // 2
    with RunFile.open(lived.folder_of("open")) as file:
        for name in (SOURCE, *party.accepted):
            if party.hearings[name].step < party.venue.start:
                tile = eventlog.tile_at(file, name, middle)
                assert building_of(file.town.map.room_at(tile)) == CLUB
                assert name in party.present
        for name, step in party.present.items():
            assert file.town.map.room_at(eventlog.tile_at(file, name, step)) == party.venue.room


def test_acts_replay_and_a_fork_of_their_step_is_without_them(storage, cli):
    start_pair(storage, "a")
    with open_run("a") as run:
        run.step(500)
        run.survey("before", instruments=["micro_tie"], respondents=[SOURCE])
        run.tell(NEWS)
        run.gather(SOURCE, "a picnic", place=f"{HERE} Green", time="day 2 12:00")
        run.shock("close", f"{HERE} Cafe")
        run.shock("remove", talks_of(storage, "a")[-1].speakers[0])
        run.step(200)
    assert replay_run(storage, "a").waves == {"before": "verified"}
    cli("run", "before", "--from", "a@500", "--steps", 0)
    assert stories_of(storage, "before") == {}
    cli("run", "between", "--from", "a@503", "--steps", 197)
    assert hash_of(storage, "between") == hash_of(storage, "a")


def test_a_removed_agent_does_nothing_more_and_a_closed_place_empties(storage, cli):
    start_pair(storage, "a")
    cli("run", "a", "--steps", 400)
    with RunFile.open(storage.folder_of("a")) as file:
        workplace = building_of(file.town.map.room_at(eventlog.tile_at(file, SOURCE, 400)))
    assert "Removed" in cli("shock", "a", "remove", BROKER).out
    assert cli("shock", "a", "close", workplace.upper()).code == 0
    status = cli("run", "a", "--steps", 600, "--json").json
    assert (status["removed"], building_of(status["closed"][0])) == ([BROKER], workplace)
    cli("shock", "a", "reopen", workplace)
    cli("run", "a", "--steps", 200)
    with RunFile.open(storage.folder_of("a")) as file:

        def inside(step):
            tiles = {
                name: eventlog.tile_at(file, name, step) for name in COMMUNITY.keys() - {BROKER}
            }
            return {n for n, at in tiles.items() if workplace in file.town.map.room_at(at)}

        assert SOURCE in inside(400) & inside(1200)
        assert inside(1000) == set()
        assert file.query("SELECT 1 FROM events WHERE agent = ? AND step > 400", BROKER) == []
        later = file.query("SELECT data FROM memories WHERE step > 400")
    assert not any(
        f"{BROKER} is" in json.loads(data)["text"][: len(BROKER) + 3] for (data,) in later
    )


@pytest.mark.parametrize(
    ("switch", "origin", "kind"),
    [
        ("observation", "saw", EventKind.WITNESS),
        ("reflection", "reflection", EventKind.REFLECTION),
        ("planning", "plan", EventKind.BREAK_DOWN),
    ],
)
def test_an_ablation_takes_away_its_faculty_from_the_fork_on(lived, switch, origin, kind):
    from netcog import start_run

    settings = {"town": {switch: False}}
    with start_run(switch, "open@720", storage=lived.root, settings=settings) as run:
        run.step(900)

    def since(name):
        with RunFile.open(lived.folder_of(name)) as file:
            sql = "SELECT data FROM memories WHERE step BETWEEN 780 AND 1620"
            origins = {json.loads(data)["origin"] for (data,) in file.query(sql)}
            return origin in origins, bool(eventlog.events(file, kind, since=780, until=1620))

    assert since("open") == (True, True)
    assert since(switch) == (False, False)
    assert talks_of(lived, switch)[-1].step > 780


def test_a_model_passes_on_news_by_its_words_and_answers_invitations(storage, endpoint):
    """The mock cites at random and never says the news, so this one repeats it, uncited."""

    def respond(call):
        reply = call.value()
        if call.kind == "TurnWithNews" and "could not be used" not in call.prompt:
            told = [words for words in (NEWS, "a birthday party") if words in call.prompt]
            reply |= {"say": f"Have you heard? {' and '.join(told)}!", "passes_on": []}
        elif call.kind == "Rsvp":
            assert f"birthday party at {CLUB}" in call.prompt
            reply = {"going": True}
        elif call.kind == "DayPlan":
            cafe = next(one for one in call.listed("Places") if "Cafe" in one)
            reply = {"plan": [f"07:00 reading @ {cafe}"]}
        return chat(json.dumps(reply))

    endpoint.respond = respond
    start_pair(storage, "paid", mind=MIND, reflection=False)
    with open_run("paid") as run:
        run.tell(NEWS, SOURCE)
        run.gather(SOURCE, "a birthday party", place=CLUB, time="09:15", minutes=20)
        run.step(570)
        assert run.status()["fallbacks"] == 0
    news, party = stories_of(storage, "paid").values()
    with RunFile.open(storage.folder_of("paid")) as file:
        assert_every_knower_has_a_chain(file, news)
    assert len(news.hearings) > 1
    assert party.came
    assert set(party.came) <= set(party.accepted)


@pytest.mark.parametrize(
    ("line", "is_cited", "is_told"),
    [
        ("They are closing the bridge for the summer, I hear.", True, True),
        ("Lovely summer we are having.", True, False),
        ("They are closing the bridge for the summer, I hear.", False, False),
        ("THE OLD BRIDGE WILL BE CLOSED ALL SUMMER!", False, True),
    ],
)
def test_a_line_must_say_the_news_to_pass_it_on(line, is_cited, is_told):
    assert says(line, NEWS, [], is_cited=is_cited) == is_told


def test_one_word_needs_a_citation_and_chinese_is_matched_in_pairs_of_characters():
    assert says("Come to my party", "a party", [], is_cited=True)
    assert not says("I vote for the Green party", "a party", [], is_cited=False)
    news = "\u738b\u82b3\u8981\u7ed3\u5a5a\u4e86"
    assert says(f"\u542c\u8bf4{news}", news, [], is_cited=False)
    assert not says("\u738b\u82b3\u5f88\u597d", news, [], is_cited=True)


START, NOW = datetime(2023, 2, 13, 8), datetime(2023, 2, 14, 18, 0, 30)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("19:00", "2023-02-14 19:00"),
        ("5pm", "2023-02-15 17:00"),
        ("12 AM", "2023-02-15 00:00"),
        ("Day 1 9.30", "2023-02-13 09:30"),
        ("day 3, at 5:15 pm", "2023-02-15 17:15"),
        ("tuesday 17:00", "2023-02-21 17:00"),
        ("2023-03-01T07:05:00", "2023-03-01 07:05"),
    ],
)
def test_times_are_read_as_people_write_them(typed, meant):
    assert read_moment(typed, START, NOW) == datetime.fromisoformat(meant)


@given(st.text("day 0123456789:-pm", max_size=18))
def test_any_other_time_is_refused_in_words(typed):
    try:
        assert read_moment(typed, START, NOW).second == 0
    except NetcogError as error:
        assert "Write it as 17:00" in str(error)  # noqa: PT017


def test_the_commands_tell_a_group_list_the_knowers_and_explain_mistakes(storage, cli):
    start_pair(storage, "a")
    assert "Its label is 'news'" in cli("tell", "a", THERE.lower(), NEWS).out
    assert "Its label is 'news'" in cli("tell", "a", SOURCE, NEWS).out
    assert (
        "Its label is 'news2'"
        in cli("tell", "a", "--all", "\u738b\u82b3\u8981\u7ed3\u5a5a\u4e86").out
    )
    first, second = cli("news", "a", "--json").json["stories"]
    assert (len(first["knowers"]), len(second["knowers"])) == (7, 12)
    assert SOURCE in cli("news", "a", "NEWS").out
    before = hash_of(storage, "a")
    party = ("gather", "a", SOURCE, "a party", "--place")
    for arguments, complaint in (
        (("tell", "a", NEWS), "or --all"),
        (("tell", "a", "Nobody", NEWS), "Nobody in this town is named"),
        (("tell", "a", "--all", "x" * 401), "up to 400 characters"),
        (("tell", "a", "--all", "Other", "--label", "news"), "is taken"),
        (("tell", "a", "--all", "Other", "--label", "../x"), "cannot be a label"),
        ((*party, CLUB[:-1], "--time", "17:00"), f"Did you mean '{CLUB}"),
        ((*party, CLUB, "--time", "day 1 07:00"), "is not after the town's time"),
        (("shock", "a", "close", f"1 {HERE} Road"), "is a home"),
        (("shock", "a", "reopen", CLUB), "is not closed"),
        (("shock", "a", "remove"), "shock remove NAME"),
        (("news", "a", "nwes"), "Did you mean 'news'?"),
    ):
        outcome = cli(*arguments)
        assert (outcome.code, complaint in outcome.err) == (1, True), outcome.err
    assert hash_of(storage, "a") == before
