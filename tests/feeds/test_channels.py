"""Feeds in a town: what is read becomes memory, exposure, news and opinion."""

import json
import tomllib

import pytest

import netcog
from netcog.engine.journal import EventKind
from netcog.experiment.protocols.reading import BUNDLED
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog_analysis import analyze, load_table
from support.feeds import Stage
from support.mock_endpoint import MIND, chat
from support.plugins import example
from support.runs import N8, hash_of, query, read_rows

BUSY = {"feed.looks_per_day": 60, "forum.looks_per_day": 60, "feed.follows": 2}
NEWS = "The old mill has been sold to a developer."
STAND_INS = ("oracle", "exposed", "ego", "random")


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    storage = Storage.at(tmp_path_factory.mktemp("feeds"))
    town = BUSY | {"opinions": "deffuant"}
    with netcog.start_run("a", N8, storage=storage.root, settings={"town": town}) as run:
        run.step(6)
        run.act("post", name="Maria Lopez", text=NEWS, label="mill", on="forum")
        run.step(1800)
        asked = ["micro_tie_interaction", "feed_follows", "forum_replies"]
        run.survey("w", instruments=asked)
        run.controls("w", STAND_INS)
    analyze(storage.survey_dir("a"), permutations=0)
    return storage


def events_of(storage, name, kind):
    with RunFile.open(storage.folder_of(name)) as file:
        return eventlog.events(file, kind, until=file.checkpoint().step)


def test_news_exposure_errors_and_opinions_each_say_which_channel(lived):
    folder = lived.survey_dir("a")
    hearings = read_rows(folder / "spread" / "hearings.csv")
    assert (hearings[0]["channel"], hearings[1]["told_by"]) == ("", "Maria Lopez")
    assert "forum" in {one["channel"] for one in hearings}
    labels = load_table(folder, "error_labels").query("wave_id == 'w'").dropna(subset="routes")
    only_read = labels[labels.routes.isin(["read:feed", "read:forum", "read:feed read:forum"])]
    assert set(only_read.label) == {"supported_hit"}
    causes = {one["cause"] for one in read_rows(folder / "spread" / "opinions.csv")}
    assert causes == {"start", "talk", "feed", "forum"}


@pytest.mark.parametrize("question", ["feed_follows", "forum_replies"])
def test_known_answers_on_a_layer_score_as_they_must(lived, question):
    table = load_table(lived.survey_dir("a"), "scores_system_ties").fillna({"control": "rules"})
    rows = table[table.question_type == question].set_index(["control", "pair_scope"])
    hits, third = rows.hit_rate, "third_party"
    assert (rows.mcc["oracle", third], hits["ego", "own"], hits["ego", third]) == (1, 1, 0)
    assert 0 < hits["rules", third] <= hits["exposed", third] == rows.exposed_share["rules", third]
    assert rows.false_alarm_rate["rules", third] < 0.02
    assert abs(rows.mcc["random", third]) < 0.2


def test_nobody_looks_while_asleep_or_talking(storage):
    with netcog.start_run("a", N8, settings={"town": {"feed.looks_per_day": 100}}) as run:
        run.step(7200)
    looks = [
        one for one in events_of(storage, "a", EventKind.LOGGED) if one.data["what"] == "looks"
    ]
    with RunFile.open(storage.folder_of("a")) as file:
        spans = [
            (t.speakers, t.step, t.utterances[-1].step) for t in eventlog.conversations(file, 7200)
        ]
    assert len(looks) > 300
    assert not [one for one in looks if 6480 < one.step < 7200]  # From 02:00 to 04:00.
    for one in looks:
        assert not any(one.agent in who and start < one.step < end for who, start, end in spans)


def test_a_repost_passes_on_the_writers_news_and_makes_the_reposter_its_teller():
    stage = Stage(ranking="chronological")
    ann, bob, cy, *_ = stage.people
    stage.town.tell([ann], NEWS, label="mill")
    post = stage.write(ann, NEWS)
    stage.act_on(bob, post, "follow")
    stage.look(bob)
    stage.act_on(cy, stage.write(bob, "Hello"), "follow")
    stage.act_on(bob, post, "repost")
    stage.look(cy)
    heard = {
        name: agent.heard["mill"].source
        for name, agent in stage.world.state.agents.items()
        if agent.heard
    }
    assert heard == {ann: None, bob: ann, cy: bob}


def test_a_post_passes_on_only_what_its_writer_knew_when_writing_it():
    stage = Stage("forum")
    ann, bob, *_ = stage.people
    stage.write(ann, NEWS)
    stage.town.tell([ann], NEWS, label="mill")
    assert stage.texts(bob) == [NEWS]
    assert not stage.world.state.agents[bob].heard


def test_each_act_changes_what_is_shown_from_then_on_and_replays(storage, cli):
    busy = ("--set", "crowd.size=12", "--set", "forum.looks_per_day=200")
    cli("run", "a", "--from", "crowd", *busy, "--steps", 60)
    with RunFile.open(storage.folder_of("a")) as file:
        ann, bob, cy, *_ = file.town.roster
    for name, label in ((ann, "banned"), (bob, "down"), (cy, "kept")):
        assert cli("act", "a", "post", name, f"Words that are {label}", "--label", label).code == 0
    cli("run", "a", "--steps", 6)
    for words in (
        ("ban", ann),
        ("take_down", "down"),
        ("label_post", "kept", "--warning", "Not so sure"),
        ("plant_vote", "kept"),
        ("rank_by", "divisive", *example("ranking")),
    ):
        assert cli("act", "a", *words).code == 0
    for words, said in ((("ban", ann), "already"), (("take_down", "down"), "shows no post")):
        assert said in cli("act", "a", *words).err
    assert "no feed" in cli("act", "a", "ban", bob, "--on", "feed").err
    assert cli("run", "a", "--steps", 300, *example("ranking")).code == cli("replay", "a").code == 0
    later = "SELECT agent, data FROM memories WHERE step > 66"
    read = [(who, json.loads(data)["text"]) for who, data in query(storage, "a", later)]
    assert any("Not so sure" in text and "are kept" in text for _, text in read)
    # Those who had read the two posts may still tell what they said.
    gone = (f"{ann} posted", f'{bob} posted on the forum: "Words that are down')
    assert not [text for who, text in read if who == ann or text.startswith(gone)]
    with RunFile.open(storage.folder_of("a")) as file:
        assert [one.name for one in file.checkpoint().config.plugins] == ["divisive"]


def test_a_ranking_of_ones_own_is_used_recorded_and_checked(storage, cli):
    start = ("--from", "crowd", "--set", "crowd.size=20", "--set", "forum.looks_per_day=99")
    start += ("--steps", 400)
    assert "no ranking named" in cli("run", "a", *start, "--set", "forum.ranking=divisive").err
    cli("run", "a", *start, "--set", "forum.ranking=divisive", *example("ranking"))
    cli("run", "b", *start)
    looks = [query(storage, name, "SELECT data FROM events WHERE kind = 'read'") for name in "ab"]
    assert looks[0] != looks[1]
    assert "divisive" in query(storage, "a", "SELECT config FROM checkpoints")[-1][0]


def test_a_model_answers_looks_within_a_budget_and_a_bad_reply_does_nothing(storage, cli, endpoint):
    model = ("--mind", MIND, "--price-in", 0, "--price-out", 0, "--set", "crowd.size=10")
    start = ("--from", "crowd", *model, "--set", "feed.looks_per_day=200", "--steps", 240)
    assert cli("run", "whole", *start).code == 0
    n_calls = len(endpoint.calls)
    assert cli("run", "stopped", *start, "--max-calls", 20).code != 0
    step = cli("status", "stopped", "--json").json["step"]
    assert cli("run", "stopped", "--steps", 240 - step).code == 0
    assert hash_of(storage, "whole") == hash_of(storage, "stopped")
    assert len(endpoint.calls) == 2 * n_calls > 60
    assert cli("replay", "whole").code == 0

    endpoint.respond = lambda call: chat('{"answer": [{"do": "post", "text": ""}]}')
    cli("run", "bad", *start, "--max-fallback-share", 1)
    assert len(events_of(storage, "bad", EventKind.FALLBACK)) > 30
    assert not events_of(storage, "bad", EventKind.DELIVERY)


def test_the_herding_check_finds_a_put_in_effect_and_none_where_scores_are_hidden(
    storage, unpainted
):
    protocol = tomllib.loads((BUNDLED / "herding.toml").read_text())
    protocol |= {"replicates": 6, "post_waves": ["2 hours"]}
    town = {"crowd.size": 30, "forum.looks_per_day": 100, "forum.conformity": 1}
    tables = netcog.run_experiment(protocol, name="h", jobs=1, settings={"town": town})
    levels = tables["arms"].query("outcome == 'forum_herding' and steps_after > 0").set_index("arm")
    assert levels.ci_low["control"] < 0 < levels.ci_high["control"]
    assert levels.ci_low["scores_shown"] > 0
    assert "Muchnik" in (storage.root / "h" / "report.html").read_text("utf-8")


def test_a_ranking_cannot_change_a_post(storage, cli, tmp_path):
    (tmp_path / "greedy.py").write_text(
        "from netcog import ext\n@ext.ranking\ndef greedy(posts, reader):\n"
        "    for post in posts:\n        post.likes += 100\n    return posts\n"
    )
    own = ("--plugin", tmp_path / "greedy.py", "--set", "forum.ranking=greedy")
    cli("run", "a", "--from", "crowd", *own, "--set", "forum.looks_per_day=40", "--steps", 120)
    logged = (one.data for one in events_of(storage, "a", EventKind.LOGGED))
    assert 0 < max(one["details"]["likes"] for one in logged if one["what"] == "votes") < 100
