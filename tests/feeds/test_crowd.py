import json
from collections import Counter

import pytest

import netcog
from netcog.contrib.feeds.crowd import _names
from netcog.store.runfile import RunFile
from netcog.survey.logged_facts import Past
from netcog_analysis import load_table
from support.feeds import Stage
from support.runs import hash_of, query, read_rows

TWITTER = """\
user_id,name,username,following_agentid_list,previous_tweets,user_char,description
901,Ann Lee,ann,"[1, 2]","['Hello, world', ""It's me""]",Ann bakes.,Baker
902,Bo Yu,bo,[],[],Bo runs.,Runner
903,Bo Yu,bo2,[0],,=1+1,
"""
REDDIT = [
    {
        **{"realname": name, "username": name[:3].lower(), "bio": "Hi.", "persona": "Kind."},
        **{"age": 40, "gender": "female", "mbti": "INTJ", "country": "UK", "profession": "Law"},
        "interested_topics": ["Economics", "Culture & Society"],
    }
    for name in ("Ann Lee", "Eve Roy", "Ida Fox")
]


def follows_of(storage, name):
    with RunFile.open(storage.folder_of(name)) as file:
        return Past(file, file.checkpoint().step, 0).layer("feed_follows")


def start(cli, path, *more):
    given = ("--set", f"crowd.profiles={path}", "--set", "feed.looks_per_day=0")
    return cli("run", "a", "--from", "crowd", *given, *more, "--steps", 0)


@pytest.mark.parametrize(
    "dress", [str, lambda text: f"\ufeffMy people\n\n{text.upper()[:7]}{text[7:]}"]
)
def test_twitter_profiles_give_people_follows_and_posts_and_are_read_only_once(
    storage, cli, tmp_path, dress
):
    (path := tmp_path / "people.csv").write_text(dress(TWITTER), encoding="utf-8")
    assert start(cli, path).code == 0
    path.unlink()
    assert cli("run", "a", "--steps", 12).code == cli("replay", "a").code == 0
    one, two = "Bo Yu @bo", "Bo Yu @bo2"
    assert follows_of(storage, "a") == {("Ann Lee", one), ("Ann Lee", two), (two, "Ann Lee")}
    cli("analyze", "a")
    posts = read_rows(storage.survey_dir("a") / "logged" / "feed_posts.csv")
    assert [one["text"] for one in posts] == ["Hello, world", "It's me"]


@pytest.mark.parametrize(
    "edges", ["follower,followee\nANN,Eve Roy\nida,ann\n", "Source;Target\r\n0;1\r\n\r\n2.0;0\r\n"]
)
def test_reddit_profiles_and_an_edge_list(storage, cli, tmp_path, edges):
    (path := tmp_path / "people.json").write_text(json.dumps(REDDIT), encoding="utf-8-sig")
    (tmp_path / "edges.csv").write_text(edges)
    assert start(cli, path, "--set", f"crowd.edges={tmp_path / 'edges.csv'}").code == 0
    cli("run", "a", "--steps", 6)
    assert follows_of(storage, "a") == {("Ann Lee", "Eve Roy"), ("Ida Fox", "Ann Lee")}
    with RunFile.open(storage.folder_of("a")) as file:
        biography = file.town.residents[0].persona.biography
    for fact in ("aged 40", "Kind.", "MBTI: INTJ", "Interests: economics, culture & society."):
        assert fact in biography


def test_an_edge_list_with_no_rows_is_refused(storage, cli, tmp_path):
    (path := tmp_path / "people.json").write_text(json.dumps(REDDIT))
    (tmp_path / "edges.csv").write_text("")
    assert "no follows" in start(cli, path, "--set", f"crowd.edges={tmp_path / 'edges.csv'}").err


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("p.csv", TWITTER.replace("[0]", "[901]"), "line 4: it follows agent 901"),
        (
            "p.csv",
            TWITTER.replace("[0]", "exit()"),
            "line 4: following_agentid_list must be a list",
        ),
        ("p.csv", TWITTER.replace("bo2", "BO"), "line 4: the username 'BO' is there twice"),
        ("p.csv", "name\nAnn\n", "lacks username"),
        ("p.json", '[{"username": "a"}, {"bio": "b"}]', "entry 2: it lacks username"),
        ("p.json", '[{"username": "a"}, {"username": "b", "age": "old"}]', "entry 2: age is"),
        ("p.json", '[{"username": "a"}', "line 1"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(storage, cli, tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    outcome = start(cli, tmp_path / name)
    assert (outcome.code, storage.run_names()) == (1, [])
    assert said in outcome.err
    assert name in outcome.err


def test_an_invented_crowd_has_a_heavy_tail_of_followers_and_looks_most_in_the_evening():
    stage = Stage(size=2000, follows=10)
    followers = Counter(other for one in stage.board.accounts.values() for other in one.follows)
    assert followers.total() / 2000 == pytest.approx(10, rel=0.15)
    assert max(followers.values()) > 15 * sorted(followers.values())[len(followers) // 2]
    stage = Stage(size=30, looks_per_day=8)
    stage.wait(24 * 60 - 1)
    steps = [one.step for one in stage.world.journal.events if '"what":"looks"' in one.data]
    hours = Counter((8 + step // 360) % 24 for step in steps)
    assert len(steps) == pytest.approx(240, rel=0.2)
    assert sum(hours[one] for one in (19, 20, 21)) > 4 * sum(hours[one] for one in (2, 3, 4))


def test_pauses_forks_and_a_sampled_wave_leave_a_crowd_as_it_would_have_been(storage, cli):
    town = {"crowd.size": 70, "feed.looks_per_day": 30, "forum.looks_per_day": 30}
    with netcog.start_run("whole", "crowd", settings={"town": town}) as run:
        run.step(800)
    with netcog.start_run("paused", "crowd", settings={"town": town}) as run:
        run.step(399)
        run.survey("w", instruments="feed_follows", mind="oracle")
    cli("run", "paused", "--steps", 401)
    cli("run", "fork", "--from", "whole@123", "--steps", 677)
    assert hash_of(storage, "whole") == hash_of(storage, "paused") == hash_of(storage, "fork")
    assert cli("replay", "paused").code == cli("analyze", "paused").code == 0
    scores = load_table(storage.survey_dir("paused"), "scores_system_ties")
    assert list(scores.mcc) == [1, 1]


def test_a_crowds_settings_are_refused_where_they_could_do_nothing(storage, cli):
    one = ("--steps", 1)
    assert (
        "of its own"
        in cli("run", "t", "--from", "base_the_ville_n8", "--set", "crowd.size=5", *one).err
    )
    cli("run", "a", "--from", "crowd", "--set", "crowd.size=5", *one)
    assert "changes the people" in cli("run", "a", "--set", "crowd.size=6", *one).err
    said = cli("run", "a", "--set", "feed.follows=2", *one).err
    assert "the system feed is on (it was off) and the feed.follows is 2.0 (it was unset)" in said


def test_in_a_crowd_the_hub_is_whoever_has_most_follows_and_followers(storage, unpainted, tmp_path):
    (tmp_path / "people.csv").write_text("username\nann\nbob\ncy\ndi\n")
    (tmp_path / "edges.csv").write_text("source,target\nann,cy\nbob,cy\ndi,cy\n")
    files = {
        f"crowd.{key}": str(tmp_path / name)
        for key, name in (("profiles", "people.csv"), ("edges", "edges.csv"))
    }
    protocol = {"town": "crowd", "replicates": 1, "burn_in": 6, "post_waves": [6]}
    protocol |= {"primary_outcome": "feed_posts", "town_settings": files | {"feed": True}}
    netcog.run_experiment(
        protocol | {"arm": {"banned": {"event": [{"ban": "hub"}]}}}, name="e", jobs=1
    )
    assert "cy is banned" in str(
        query(storage, "e-r01-banned", "SELECT data FROM events WHERE kind = 'act'")
    )


def test_invented_names_never_repeat_and_those_of_a_small_crowd_are_unalike():
    assert len(set(_names(200_000))) == 200_000
    assert len({name[:3] for name in _names(12)}) >= 10
