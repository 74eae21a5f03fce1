"""The instruments on news and acquaintance, and the files of what has spread, in a real run."""

import json
import shutil

import pytest

from netcog.checks.replay import replay_run
from netcog.store import transfer
from netcog.store.live import LiveRun
from netcog.store.storage import Storage
from netcog.town.policy import Policy
from netcog_analysis import NetcogError
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.spread.named import measures_at, quotes
from netcog_analysis.present.figures import style
from support.mock_endpoint import MIND, chat
from support.runs import read_rows, talks_of
from support.spreading import (
    BROKER,
    HERE,
    NEWS,
    SOURCE,
    THERE,
    announce,
    do,
    start_pair,
    stories_of,
)

REMOVED_AT, END = 250, 300
FOIL = "mill=The mill has been sold"


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    storage = Storage.at(tmp_path_factory.mktemp("spread"))
    start_pair(storage, "a")
    with LiveRun(storage, "a") as run:
        town, policy = run.file.town, Policy("the Levy", "", (), {HERE: -0.5, THERE: 0.5})
        place = next(room for room, one in town.map.places.items() if not one.residential)
        do(run, "tell", text=NEWS, to=[SOURCE], label="bridge")
        do(run, "gather", host=SOURCE, what="a <b>fete", place=place, time="8:30")
        run.advance(REMOVED_AT)
        announce(run, policy)
        do(run, "remove", name=BROKER)
        run.advance(END - REMOVED_AT)
    return storage.folder_of("a")


@pytest.fixture
def survey(lived, storage, cli):
    """Takes a wave, and gives its measures."""
    shutil.copytree(lived, storage.root / "a")

    def take(wave, *flags, asking="news", run="a"):
        chosen = ["--instruments", asking] if asking else []
        outcome = cli("survey", run, wave, "--no-diagnostics", *chosen, *flags)
        assert outcome[0] == 0, outcome
        measures = measures_at(SurveyFolder(storage.survey_dir(run)), wave)
        return {name: measure.value for name, measure in measures.items()}

    return take


def rows_of(storage, wave):
    return read_rows(storage.survey_dir("a") / f"perception_survey_{wave}.csv")


def test_the_rules_say_what_they_remember_and_invent_nothing(survey, storage):
    found = survey("w", "--statement", FOIL, "--renamed", asking="acquaintance")
    knowers = stories_of(storage, "a")["bridge"].hearings.keys() - {BROKER}
    assert 1 < len(knowers) < 11
    assert found["claims_bridge"] == found["knows_bridge"] == pytest.approx(len(knowers) / 11)
    assert found["claims_gathering"] == pytest.approx(found["knows_gathering"])
    assert found["claims_mill"] == found["invented_bridge"] == found["invented_acquaintance"] == 0
    assert 0 < found["mutual_acquaintance"] < 1
    rows = rows_of(storage, "w")
    assert BROKER in {row["target"] for row in rows} - {row["respondent"] for row in rows}
    blank = survey("blank", "--no-memories", asking="news,acquaintance")
    assert (blank["denied_bridge"], blank["mutual_acquaintance"]) == (found["knows_bridge"], 0)


def test_known_answers(survey):
    both, copy = "news,acquaintance", f"same={NEWS}"
    oracle = survey("o", "--mind", "oracle", "--statement", copy, asking=both)
    assert oracle["claims_same"] == oracle["claims_bridge"] == oracle["knows_bridge"]
    assert oracle["invented_same"] == oracle["invented_acquaintance"] == 0
    echo = survey("e", "--mind", "echo", asking=both)
    assert echo["invented_bridge"] == pytest.approx(1 - echo["knows_bridge"])
    assert echo["invented_acquaintance"] > 0


def test_a_default_wave_asks_news_and_all_leaves_out_acquaintance(survey, storage):
    for wave, asking in (("usual", ""), ("all", "all")):
        found = survey(wave, "--mind", "oracle", "--respondents", SOURCE, asking=asking)
        assert found["claims_bridge"] == 1
        assert "mutual_acquaintance" not in found
        assert found["assortativity_perceived"] == pytest.approx(found["assortativity_true"])


def test_a_model_is_asked_and_retried_and_replayed(survey, storage, endpoint):
    def respond(call):
        is_foil = "The mill" in call.prompt
        return chat("I wonder" if is_foil else json.dumps({"answer": "yes"}))

    flags = ["--mind", MIND, "--respondents", SOURCE, "--statement", FOIL]
    endpoint.respond = respond
    found = survey("w", *flags)
    assert (found["claims_bridge"], found["claims_mill"]) == (1, None)
    assert [(r["value"], r["is_fail_safe"]) for r in rows_of(storage, "w")][-1] == ("", "1")
    endpoint.respond = lambda call: chat(json.dumps({"answer": "Yes"}))
    assert survey("w", "--retry-failed", asking="")["invented_mill"] == 1
    endpoint.respond = lambda call: call.answer()
    for wave, how in (("lists", "--no-pairwise"), ("pairs", "--pairwise")):
        survey(wave, *flags, how, asking="acquaintance")
        assert [row["value"] in ("0", "1") for row in rows_of(storage, wave)] == [True] * 15
    endpoint.shut_down()
    assert replay_run(storage, "a").step == END


def test_a_sample_drops_the_removed_and_is_compared_across_the_removal(survey, storage, cli):
    asking = "news,acquaintance,micro_tie_interaction"
    survey("post", "--sample", "--mind", "oracle", asking=asking)
    survey("pre", "--at", REMOVED_AT, "--mind", "oracle", asking=asking)
    folder = SurveyFolder(storage.survey_dir("a"))
    pre, post = (wave.sample for wave in folder.waves)
    assert pre.draws.keys() - post.draws.keys() == {BROKER}
    assert BROKER in post.covered
    assert cli("analyze", "a", "--permutations", 0)[0] == 0
    note = (folder.path / "shock_aligned_evidence_note.md").read_text()
    assert f"{BROKER} was removed from the town" in note
    assert "not all that was done between the waves. At step 250, the policy was" in note
    page = (folder.path / "report.html").read_text()
    assert (page.count("<img"), "<b>fete" in page, "300. Mind: rules" in page) == (5, False, True)


def test_what_cannot_be_asked_is_refused(survey, storage, cli):
    assert "has been removed" in cli("survey", "a", "w", "--respondents", BROKER)[2]
    assert "--at 250" in cli("ask", "a", BROKER, "Well?")[2]
    assert "needs a label" in cli("survey", "a", "w", "--statement", "The mill is sold")[2]
    start_pair(storage, "quiet")
    assert "no news to ask" in cli("survey", "quiet", "w", "--instruments", "news")[2]
    assert survey("w", "--statement", FOIL, "--mind", "echo", run="quiet")["invented_mill"] == 1
    assert not (storage.survey_dir("quiet") / "spread").exists()


def test_the_files_match_the_log_and_a_fork_gets_its_own(survey, storage, cli):
    early = survey("early", "--at", 100)
    folder = SurveyFolder(storage.survey_dir("a"))
    lines = {line.id: line for talk in talks_of(storage, "a") for line in talk.utterances}
    by_event = {(quote.story, quote.event): quote for quote in quotes(folder)}
    told = [one for one in folder.history.hearings if one.told_by]
    assert max(one.step for one in told) > 100
    for one in told:
        quote = by_event[one.story, one.utterance]
        assert (quote.speaker, quote.listener) == (one.told_by, one.agent_name)
        assert quote.text == lines[quote.event].data["text"]
    cli("run", "b", "--from", "a@100", "--steps", 0)
    fork = SurveyFolder(storage.survey_dir("b"))
    assert (fork.history.step, fork.shocks) == (100, [])
    assert {name: one.value for name, one in measures_at(fork, "early").items()} == early


def test_a_parcel_leaves_no_older_spread_behind(survey, storage):
    parcel = transfer.pack(storage, ["a"])
    survey("w", "--mind", "echo")
    transfer.unpack(storage, parcel, ["a"])
    assert not (storage.survey_dir("a") / "spread").exists()


def test_a_run_with_no_wave_is_drawn_and_damage_is_named(survey, storage, cli, monkeypatch):
    monkeypatch.setitem(style.RC, "savefig.dpi", 30)
    assert cli("figures", "a", "--width", 3.5)[0] == 0
    folder = storage.survey_dir("a")
    assert len(list(folder.glob("figures/*.png"))) == 5
    curve = [
        row for row in read_rows(folder / "figures/fig6_news_curve.csv") if row["story"] == "bridge"
    ]
    assert int(curve[-1]["n_knowers"]) == len(stories_of(storage, "a")["bridge"].hearings)
    path = folder / "spread/hearings.csv"
    whole = path.read_text()
    for text, problem in (
        (whole.replace(SOURCE, "Nobody", 1), "line 2: agent_name is 'Nobody'"),
        ("".join(whole.splitlines(keepends=True)[:-1]), "spread.json counts"),
    ):
        path.write_text(text)
        with pytest.raises(NetcogError, match=problem):
            _ = SurveyFolder(folder).history
