"""A package says what was done, holds nothing private, and verifies unless it is changed."""

import gzip
import hashlib
import io
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import networkx as nx
import pandas as pd
import pytest

import netcog
from netcog.publishing.latex import escaped
from netcog.publishing.package import publish
from netcog.publishing.verifying import verify
from netcog.store.storage import Storage
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis import score_css
from support.experiments import write_protocol
from support.figures import skip_painting
from support.mock_endpoint import KEY, MIND, MockEndpoint
from support.runs import N3, NETCOG, contents_of, in_subprocess, read_rows

QUESTION = "Who gives {person} 100% of their advice & help?"
INSTRUMENT = (
    f'[[instrument]]\nname = "advice"\nform = "tie"\nquestion = "{QUESTION}"\ndirected = true'
)


@pytest.fixture(scope="module", autouse=True)
def unpainted():
    with pytest.MonkeyPatch.context() as patch:
        skip_painting(patch)
        patch.setattr("netcog.experiment.results._OfReplicates._draw_example", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds an experiment in the user's own town, which a model answered, and its `package`."""
    home = tmp_path_factory.mktemp("home")
    (home / "advice.toml").write_text(INSTRUMENT)
    new_town(home / "assets", "brook", Recipe(agents=4))
    keys = {"town": "brook", "survey_minds": [MIND], "burn_in": 700, "post_waves": [30]}
    keys |= {"instruments": ["micro_tie_recent", "centrality_rank", "advice"]}
    keys |= {"wave.instrument_file": "advice.toml", "wave.reading_check": False}
    protocol = write_protocol(home, keys | {"model.temperature": 0.3})
    with MockEndpoint() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", server.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("NETCOG_ASSETS", str(home / "assets"))
        storage = Storage.at(home / "storage")
        netcog.run_experiment(protocol, jobs=1, storage=storage.root)
        protocol.write_text(protocol.read_text() + "budget.max_calls = 900\n")
        netcog.run_experiment(protocol, jobs=1, storage=storage.root)
        before = contents_of(storage.root)
        assert publish(storage, "small", home / "package") == []
        assert contents_of(storage.root) == before
    return home


def changed(home, tmp_path, name, change, *, with_checksum=True):
    """The problems of an archive in which one file has been changed."""
    with zipfile.ZipFile(home / "package/archive.zip") as archive:
        files = {one: archive.read(one) for one in archive.namelist()}
    old, files[name] = files[name], change(files[name])
    assert old != files[name]
    if with_checksum:
        sums = (hashlib.sha256(one).hexdigest().encode() for one in (old, files[name]))
        files["SHA256SUMS"] = files["SHA256SUMS"].replace(*sums)
    with zipfile.ZipFile(path := tmp_path / "changed.zip", "w") as archive:
        for one, content in files.items():
            archive.writestr(one, content)
    return " ".join(verify(path, lambda *_: None).problems)


def flip_an_answer(packed):
    table = pd.read_csv(io.BytesIO(packed), compression="gzip", dtype=str, keep_default_na=False)
    table.loc[5, "value"] = str(1 - int(table.loc[5, "value"]))
    return gzip.compress(table.to_csv(index=False).encode())


def test_it_verifies_with_no_key_town_or_protocol(home, tmp_path):
    shutil.copy(home / "package/archive.zip", tmp_path)
    found = in_subprocess([*NETCOG, "verify", "archive.zip", "--json"], cwd=tmp_path).json
    assert (found["verified"], found["n_runs"], found["n_waves"]) == (True, 6, 6)


def test_one_changed_answer_fails_even_with_a_new_checksum(home, tmp_path):
    answers = "data/answers.csv.gz"
    problems = changed(home, tmp_path, answers, flip_an_answer, with_checksum=False)
    assert problems == f"{answers} is not as its checksum says."
    assert f"{answers}, line 7, has" in changed(home, tmp_path, answers, flip_an_answer)


def test_a_changed_result_or_reply_fails(home, tmp_path):
    def with_another_count(text):
        return text.replace(b"_party,2,", b"_party,3,", 1)

    assert "results/contrasts.csv, line 2" in changed(
        home, tmp_path, "results/contrasts.csv", with_another_count
    )

    def with_another_reply(content):
        (path := tmp_path / "run.sqlite").write_bytes(content)
        with closing(sqlite3.connect(path)) as file, file:
            sql = "SELECT request, body FROM replies WHERE CAST(body AS TEXT) LIKE '%ranking%'"
            request, body = file.execute(sql).fetchone()
            reply = json.loads(body)
            reply["text"] = json.dumps({"ranking": json.loads(reply["text"])["ranking"][::-1]})
            file.execute(
                "UPDATE replies SET body = ? WHERE request = ?",
                (json.dumps(reply).encode(), request),
            )
        return path.read_bytes()

    problems = changed(home, tmp_path, "runs/small-r01-burn-in/run.sqlite", with_another_reply)
    assert "The wave 'pre' gets other answers" in problems


def test_nothing_in_it_is_private(home):
    with zipfile.ZipFile(home / "package/archive.zip") as archive:
        contents = [*map(archive.read, archive.namelist()), *contents_of(home / "package").values()]
    for private in (KEY, str(home), "127.0.0.1"):
        assert not any(private.encode() in one for one in contents), private


def test_the_methods_say_what_was_done(home):
    text = (home / "package/methods.md").read_text()
    seeds = [row["seed"] for row in read_rows(home / "storage/small/replicate_status.csv")]
    for said in (
        *("brook (4 agents)", f"{MIND} was used with temperature 0.3", " and ".join(seeds)),
        *("700 steps", "by recall", "budget.max_calls was changed from None to 900", "Holm, 1979"),
    ):
        assert said in text
    typeset = (home / "package/methods.tex").read_text()
    assert r"Who gives \{person\} 100\% of their advice \& help?" in typeset
    assert "holm1979," in (home / "package/references.bib").read_text()
    assert (home / "package/prompts/csn_recent_recall_v1.txt").exists()
    (test,) = [x for x in read_rows(home / "storage/small/contrasts.csv") if x["is_primary"] == "1"]
    assert f"& 2 & {float(test['estimate']):z.2f} (" in (home / "package/tables.tex").read_text()
    assert "experiment_replicates.pdf" in (home / "package/figures.tex").read_text()
    assert escaped(r"\input{/etc/x}") == r"\textbackslash{}input\{/etc/x\}"


def test_the_tables_pool_each_wave_once_and_agree_with_each_other(home):
    data, package = home / "package/data", home / "package"
    tables = {
        name: pd.read_csv(data / name)
        for name in ("answers.csv.gz", "respondents.csv", "replicates.csv")
    }
    codebook = pd.read_csv(data / "codebook.csv").groupby("file")["column"].agg(list)
    assert {name: list(table) for name, table in tables.items()} == codebook.to_dict()
    answers, respondents, replicates = tables.values()
    assert len(answers) == 2 * 3 * 4 * (2 * 4 * 3 + 4)
    assert replicates.groupby("wave")["run"].nunique().to_dict() == {"pre": 2, "post": 4}
    ties = answers.query("question_type == 'micro_tie_recent'")
    ties = ties[(ties.respondent != ties.target) & (ties.respondent != ties.target_j)]
    assert ties.is_true.sum() / 2 == (respondents.tp + respondents.fn).sum()
    stored = (home / "storage/small/contrasts.csv").read_bytes()
    assert (package / "results/contrasts.csv").read_bytes() == stored


def test_an_array_and_its_graph_hold_the_waves_answers(home):
    networks = home / "package/networks"
    index = read_rows(networks / "index.csv")
    assert [row["is_directed"] for row in index[:2]] == ["0", "1"]
    first = index[0]
    wave = home / "storage" / first["run"] / "survey/perception_survey_pre.csv"
    scored = score_css(wave, instrument=first["question_type"], permutations=0)
    array = pd.read_csv(networks / first["array"], index_col=[0, 1]).stack()
    assert set(array[array == 1].index) == {
        (who, *pair) for who, graph in scored.slices.items() for pair in graph.to_directed().edges
    }
    graph = nx.read_graphml(networks / first["graph"])
    assert sum(x for *_, x in graph.edges(data="las_union")) == scored.summary["las_union"]["edges"]
    assert all({"age", "job", "home", "true_degree"} <= one.keys() for one in graph.nodes.values())


def test_a_run_is_published_and_verified_but_not_with_a_key_in_it(
    cli, storage, tmp_path, monkeypatch
):
    cli("run", "a", "--from", N3, "--steps", 400)
    assert "has no wave and no story" in cli("publish", "a", "--out", tmp_path / "out").err
    cli("run", "a", "--steps", 10, "--set", "group_size=3")
    cli("survey", "a", "pre", "--instruments", "micro_tie_interaction")
    cli("tell", "a", "Klaus Mueller", f"The password is {KEY}")
    cli("shock", "a", "isolate-hub", "--force")
    assert cli("publish", "a", "--out", tmp_path / "out").code == 0
    methods = (tmp_path / "out/methods.md").read_text()
    for said in ("was isolated", "From step 400, the group_size is 3", "999 relabelled", "read: "):
        assert said in methods
    assert "pre & micro" in (tmp_path / "out/tables.tex").read_text()
    assert "every number came back" in cli("verify", tmp_path / "out").out
    (tmp_path / "out/data/respondents.csv").write_text("changed")
    assert (
        "respondents.csv beside the archive is not the same" in cli("verify", tmp_path / "out").out
    )
    assert "not an empty folder" in cli("publish", "a", "--out", tmp_path / "out").err

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    refused = cli("publish", "a", "--out", tmp_path / "again")
    assert "holds the value of OPENAI_API_KEY" in refused.err
    assert KEY not in refused.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "storage"]
    assert "not a whole archive" in cli("verify", tmp_path / "out/methods.md").err


def test_the_methods_of_a_sample_claim_no_test_that_was_not_run(morning, cli, tmp_path):
    (morning.survey_dir("morning") / "perception_survey_pre.csv").unlink()
    assert "netcog replay morning" in cli("publish", "morning", "--out", tmp_path / "out").err
    shutil.rmtree(morning.survey_dir("morning"))
    with closing(sqlite3.connect(morning.root / "morning/run.sqlite")) as file, file:
        file.execute("DELETE FROM waves")
    flags = ("--instruments", "micro_tie_interaction", "--retriever", "everything", "--no-times")
    assert cli("survey", "morning", "w", "--sample", *flags).code == 0
    assert cli("publish", "morning", "--out", tmp_path / "out").code == 0
    methods = (tmp_path / "out/methods.md").read_text()
    for said in ("In 1 wave, a stratified sample", "all the memories", "times = false"):
        assert said in methods
    assert "rewired" not in methods
    assert re.search(r"\d \(-?\d\.\d\d to ", (tmp_path / "out/tables.tex").read_text())


def test_a_models_path_is_published_only_if_asked(cli, storage, endpoint, tmp_path):
    cli("run", "a", "--from", N3, "--steps", 0)
    mind = ("--mind", "openai:/srv/models/a.gguf", "--instruments", "self_position")
    cli("survey", "a", "w", *mind)
    assert "give --keep-paths" in cli("publish", "a", "--out", tmp_path / "out").err
    assert cli("publish", "a", "--out", tmp_path / "out", "--keep-paths").code == 0


def test_an_archive_cannot_make_verify_write_elsewhere(home, tmp_path):
    def with_another_instrument(content):
        (path := tmp_path / "run.sqlite").write_bytes(content)
        with closing(sqlite3.connect(path)) as file, file:
            file.execute("""UPDATE waves SET plan = replace(plan, '"advice"', '"../../x"')""")
        return path.read_bytes()

    with pytest.raises(netcog.NetcogError, match="cannot be an instrument name"):
        changed(home, tmp_path, "runs/small-r01-hub/run.sqlite", with_another_instrument)
