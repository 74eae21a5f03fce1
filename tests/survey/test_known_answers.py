"""The instrument and its scores, checked from town to tables by answers known beforehand."""

import shutil
from dataclasses import replace

import pytest

import netcog
import netcog_analysis
from netcog.store.runfile import RunFile
from netcog.survey.plan import saved_plans
from netcog.survey.runner import survey_run
from netcog_analysis.base import formats
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.attribution import LABELS
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.tables.error_sources import error_tables
from netcog_analysis.tables.rank_scores import rank_tables
from netcog_analysis.tables.ties.scores import tie_score_tables
from support.runs import N8, N15, read_rows

TRIALS = 200
FEW = ("Abigail Chen", "Hailey Johnson", "Klaus Mueller")


@pytest.fixture(scope="module")
def table(tmp_path_factory, morning_storage):
    """The tables of a shocked run's wave and its controls, by stem and wave."""
    root = tmp_path_factory.mktemp("known")
    shutil.copytree(morning_storage.folder_of("morning"), root / "run")
    formats.wave_path(root / "run" / "survey", "pre").unlink()
    with netcog.open_run("run", storage=root) as run:
        run.shock("isolate-hub")
        run.step(900)
        run.survey("post", instruments="all", max_memories=2, retrieval_log=False)
        run.controls("post", ["oracle", "exposed", "ego", "all-relevant"])
    netcog_analysis.analyze(run.survey_dir, permutations=0)

    def rows(stem, wave):
        frame = netcog_analysis.load_table(run.survey_dir, stem)
        frame = frame[frame.wave_id == wave]
        return frame[frame.is_matching_truth == 1] if "is_matching_truth" in frame else frame

    return rows


def test_the_oracle_is_perfect(table):
    ties = table("scores_ties_summary", "post-oracle")
    assert ties.question_type.nunique() == 5
    assert list(ties.mcc) == [1] * 15
    ranks = table("scores_ranks_summary", "post-oracle").query("window_steps.isna()")
    assert list(ranks.tau_b) == list(ranks.tau_b_best)
    assert list(ranks.top3) == [1, 1]


def test_the_exposed_respondent_has_biases_but_no_excess_of_any(table):
    own, seen = table("scores_biases", "post"), table("scores_biases", "post-exposed")
    assert seen.ego_bias.mean() > 1
    assert set(seen.filter(regex="_excess$").stack().dropna()) == {0}
    assert list(own.exposed_density_bias) == list(seen.density_bias)


def test_the_score_from_own_ties_alone_is_what_the_ego_mind_gets(table):
    """Its rankings order equals by lot, so they scatter about the expected score."""
    for stem, score in (("scores_ranks_summary", "tau_b"), ("scores_groups_summary", "ari")):
        ego, other = table(stem, "post-ego"), table(stem, "post")
        assert list(ego[score]) == pytest.approx(list(other[f"ego_{score}"]), abs=0.1)


def test_the_exposed_respondent_sits_exactly_on_the_ceiling(table):
    keys = ["question_type", "truth_layer", "pair_scope", "respondent"]
    scores = table("scores_ties", "post-exposed")
    both = scores.merge(table("scores_exposure", "post-exposed"), on=keys, suffixes=("", "_too"))
    assert len(both) == len(scores) == 5 * 3 * 15
    assert both.mcc.equals(both.ceiling_mcc)
    assert list(both.tp) == list(both.n_exposed)
    assert both.fp.sum() == 0
    assert 0 < both.query("pair_scope == 'third_party'").mcc.mean() < 1


def test_the_ego_respondent_has_no_third_party_hits(table):
    ties = table("scores_ties_summary", "post-ego").groupby("pair_scope")[["tp", "fn"]].sum()
    assert ties.tp["third_party"] == 0 < ties.fn["third_party"]
    assert ties.fn["own"] == 0 < ties.tp["own"]


def test_the_labels_sum_to_the_errors_that_the_scores_count(table):
    keys = ["question_type", "truth_layer", "pair_scope"]
    scores = table("scores_ties_summary", "post")
    both = scores.merge(table("error_attribution", "post"), on=keys)
    assert len(both) == len(scores) == 15
    for outcome, total in (("miss", "fn"), ("false_alarm", "fp"), ("hit", "tp")):
        assert both[total].sum() > 0
        assert list(both[list(LABELS[outcome])].sum(axis=1)) == list(both[total])


def test_supplying_the_memories_leaves_nothing_unretrieved(table):
    short, given = (table("error_attribution", wave) for wave in ("post", "post-all-relevant"))
    assert short.not_retrieved.sum() > 0 == given.not_retrieved.sum()
    assert given.hits.sum() - short.hits.sum() > short.not_retrieved.sum() / 2


def third_party_misses(run, wave):
    tables = {
        one.stem: one for one in error_tables(Scorer(SurveyFolder(run.survey_dir), Scoring()))
    }
    wanted = {
        "wave_id": wave,
        "question_type": "micro_tie_interaction",
        "pair_scope": "third_party",
    }
    [row] = [row for row in tables["error_attribution"].rows if wanted.items() <= row.items()]
    return row


def test_shrinking_retrieval_moves_misses_into_not_retrieved(morning):
    run = netcog.open_run("morning")
    run.survey("short", instruments="micro_tie_interaction", max_memories=1)
    full, short = (third_party_misses(run, wave) for wave in ("pre", "short"))
    assert short["misses"] - full["misses"] == short["not_retrieved"] - full["not_retrieved"] > 10
    assert short["never_exposed"] == full["never_exposed"]


@pytest.mark.parametrize(
    ("closed", "routes_left"),
    [(["witnessing"], {"told"}), (["gossip"], {"saw"}), (["witnessing", "gossip"], set())],
)
def test_without_witnessing_and_gossip_misses_are_never_exposed(storage, closed, routes_left):
    town = dict.fromkeys(closed, False)
    with netcog.start_run("closed", N15, seed=1, settings={"town": town}) as run:
        run.step(1800)
        run.survey("pre", instruments="micro_tie_interaction")
    exposure = read_rows(formats.exposure_path(run.survey_dir, "pre"))
    others = [row for row in exposure if row["respondent"] not in (row["node_a"], row["node_b"])]
    assert {row["route"] for row in others} == routes_left
    row = third_party_misses(run, "pre")
    assert (row["never_exposed"] == row["misses"] + row["hits"] > 0) == (not routes_left)


@pytest.mark.parametrize(
    ("mind", "instrument", "tables_of", "p_values"),
    [
        ("random", "micro_tie_interaction", tie_score_tables, ("qap_p", "rewired_p")),
        ("echo", "centrality_rank", lambda *given: rank_tables(Scorer(*given)), ("tau_b_p",)),
    ],
)
def test_blind_respondents_beat_the_null_no_more_than_chance_allows(
    storage, mind, instrument, tables_of, p_values
):
    with netcog.start_run("small", N8) as run:
        run.step(1200)
    run.survey("t0", mind=mind, instruments=instrument, respondents=FEW, diagnostics=False)
    with RunFile.open(storage.folder_of("small")) as file:
        [(first, _)] = saved_plans(file).values()
    for trial in range(1, TRIALS):  # Planning each anew would read all the plans before it.
        survey_run(storage, "small", f"t{trial}", replace(first, wave=f"t{trial}"))
    tables = tables_of(SurveyFolder(run.survey_dir), Scoring(permutations=99))
    [summary] = [one for one in tables if one.stem.endswith("_summary")]
    rows = [
        row
        for row in summary.rows
        if row["control"]
        and row.get(p_values[0])
        and row.get("pair_scope") in (None, "third_party")
    ]
    assert len(rows) == TRIALS
    for column in p_values:
        rate = sum(row[column] <= 0.05 for row in rows) / TRIALS
        print(f"{mind}, {column}: {rate:.1%}")
        assert 0 < rate <= 0.08
