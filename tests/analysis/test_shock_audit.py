import pytest

from analysis.folders import (
    ANN,
    BOB,
    CAT,
    DAN,
    PATH,
    PATH_ORDER,
    ROSTER,
    failed,
    filled_in,
    ranking,
    read_rows,
    row_where,
    study,
)
from netcog_analysis import analyze
from netcog_analysis.base import formats
from netcog_analysis.base.vocabulary import INSTRUMENT_LABELS

LEADING = (
    "survey_dir,treatment_type,target_agent,shock_step,alignment_status,"
    "pre_wave,pre_step,post_wave,post_step"
)
RATES = "precision,recall,fpr,fnr,pair_accuracy"
NOTE = "shock_aligned_evidence_note.md"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("audit") / "hub")
    analyze(folder.path)
    return folder


def thrice(names, prefix=""):
    phases = ("pre", "post", "delta")
    return ",".join(f"{prefix}{phase}_{name}" for name in names.split(",") for phase in phases)


def across(row, name=""):
    return tuple(row[f"{phase}_{name}".rstrip("_")] for phase in ("pre", "post", "delta"))


def down(path, column, **where):
    return tuple(
        row_where(path, phase=phase, **where)[column] for phase in ("pre", "post", "delta")
    )


@pytest.mark.parametrize(
    ("name", "columns"),
    {
        "micro_tie_by_truth": "truth_layer,"
        + thrice(f"tp,fp,fn,tn,{RATES},n_fail_safe,n_pairs_evaluated"),
        "micro_tie_by_construct": "construct,truth_layer,is_natural_match,"
        + thrice(f"{RATES},n_pairs,n_fail_safe"),
        "centrality_self_position": "phase,wave_id,step,actual_top_degree_agent,actual_top_degree,"
        "centrality_mean_abs_rank_error,centrality_actual_top_mean_perceived_rank,"
        "centrality_top1_hit_rate,centrality_top3_hit_rate,centrality_fail_safe_rows,"
        "self_position_mean_value,self_position_mean_abs_rank_error,self_position_fail_safe_rows",
        "retrieval_quality": "phase,wave_id,step,n_rows,"
        + "".join(
            f"n_{name}_rows,{name}_fail_safe_rate,"
            for name in INSTRUMENT_LABELS
            if name not in ("bridge_rank", "community_group")
        )
        + "retrieval_calls,mean_n_candidates,median_n_candidates,mean_n_returned,"
        "median_n_returned,zero_return_rate,micro_query_target_mention_rate",
        "broker_graph_diagnostics": "phase,wave_id,step,graph_scope,edge_count_field,analysis_view,"
        "analysis_time_target_excluded,target_excluded_agent,top3_degree,top3_betweenness,hub,"
        "broker,n_nodes,n_edges,density,mean_degree,max_degree,max_betweenness,hub_eq_broker,"
        "betweenness_top_share,betweenness_hhi,component_count,largest_component_size,"
        "reachable_pair_fraction,mean_reachable_shortest_path_length,diameter_reachable,"
        "bridge_edge_count,target_degree,target_betweenness,target_betweenness_rank,"
        "target_incident_edges,target_incident_bridge_edges",
        "prepost_summary": thrice(
            "n_edges_cumulative,density_cumulative,mean_degree_cumulative,max_degree,"
            "max_betweenness,hub_eq_broker"
        )
        + ",pre_hub,post_hub,pre_broker,post_broker,"
        + "".join(
            thrice("precision,recall,fpr,pair_accuracy", prefix) + ","
            for prefix in ("union_", "interaction_", "social_", "group_")
        )
        + thrice(
            "centrality_top1_hit_rate,centrality_top3_hit_rate,self_position_mean_abs_rank_error,"
            "micro_tie_fail_safe_rate,zero_return_rate,micro_query_target_mention_rate,"
            "micro_tie_interaction_fail_safe_rate,micro_tie_social_fail_safe_rate,"
            "micro_tie_group_fail_safe_rate"
        ),
    }.items(),
    ids=lambda value: value[:24],
)
def test_columns_are_those_of_the_reference_study(audited, name, columns):
    header, first, *_ = (audited / f"shock_aligned_{name}.csv").read_bytes().decode().split("\r\n")
    assert header == f"{LEADING},{columns}"
    assert first.startswith(f"hub,hub_removal,{BOB},100,ok,pre,100,post,160,")


def test_ties_before_and_after(audited):
    row = row_where(
        audited / "shock_aligned_micro_tie_by_truth.csv", truth_layer="observed_interaction"
    )
    assert across(row, "tp") == ("12", "8", "-4")
    assert across(row, "recall") == ("1.000000", "0.500000", "-0.500000")
    constructs = read_rows(audited / "shock_aligned_micro_tie_by_construct.csv")
    assert [row["is_natural_match"] for row in constructs] == list("100010001")
    [summary] = read_rows(audited / "shock_aligned_prepost_summary.csv")
    assert across(summary, "n_edges_cumulative") == ("3", "4", "1")
    assert (summary["social_pre_precision"], summary["union_post_recall"]) == (
        "0.333333",
        "0.400000",
    )
    assert (summary["pre_hub"], summary["post_hub"]) == (BOB, ANN)


def test_centrality_and_self_position(audited):
    table = audited / "shock_aligned_centrality_self_position.csv"
    # After, the town is a ring, so the true order is by name.
    assert down(table, "actual_top_degree_agent") == (BOB, ANN, "")
    assert down(table, "centrality_mean_abs_rank_error") == ("0.000000", "1.500000", "1.500000")
    assert down(table, "centrality_top1_hit_rate") == ("1.000000", "0.000000", "-1.000000")
    assert down(table, "self_position_mean_abs_rank_error") == ("0.000000", "1.000000", "1.000000")


def test_retrieval_quality(audited):
    table = audited / "shock_aligned_retrieval_quality.csv"
    assert down(table, "retrieval_calls") == ("3", "1", "-2")
    assert down(table, "mean_n_candidates")[0] == "30.000000"
    assert down(table, "median_n_candidates")[0] == "20.000000"
    assert down(table, "zero_return_rate")[0] == "0.333333"
    assert down(table, "micro_query_target_mention_rate") == ("0.500000", "1.000000", "0.500000")


def test_the_graph_with_and_without_the_target(audited):
    table = audited / "shock_aligned_broker_graph_diagnostics.csv"
    with_bob = {"graph_scope": "cumulative", "analysis_time_target_excluded": "0"}
    without = {"graph_scope": "cumulative", "target_excluded_agent": BOB}
    assert down(table, "target_incident_bridge_edges", **with_bob) == ("2", "0", "-2")
    assert down(table, "component_count", **without) == ("2", "1", "-1")
    assert down(table, "target_degree", **without) == ("", "", "")


def test_the_target_in_truth_and_as_seen(audited):
    rows = read_rows(audited / "shock_change_of_target.csv")
    found = {(row["measure"], row["source"]): tuple(map(float, across(row))) for row in rows}
    assert found["degree", "truth"] == (2, 2, 0)
    assert found["degree", "micro_tie_interaction"] == (2, 0, -2)
    # The window before is steps 41 to 100: Ann's talk is too old, and one at the shock counts.
    assert found["window_degree", "truth"] == (1, 0, -1)
    assert found["window_conversations", "truth"] == (2, 0, -2)
    assert found["centrality_rank", "truth"] == found["bridge_rank", "truth"] == (1.5, 2.5, 1)
    assert found["bridge_rank", "bridge_rank"] == (1, 4, 3)
    assert {row["pre_n"] for row in rows} == {"", "3"}  # Bob's view of himself is left out


def test_all_eight_instruments_are_scored(audited):
    rows = {row["source"]: row for row in read_rows(audited / "shock_change_by_instrument.csv")}
    assert list(rows) == list(INSTRUMENT_LABELS)
    assert across(rows["micro_tie_interaction"]) == ("1.000000", "0.500000", "-0.500000")
    assert rows["micro_tie_social"]["pre"] == "0.000000"  # 1 of 2 ties, 2 of 4 non-ties
    assert across(rows["centrality_rank"]) == (f"{4 / 24**0.5:.6f}", "", "")
    assert rows["self_position"]["pre"] == "1.000000"
    # Bob and Cat talk most, so the ring's communities cut across the two halves that were named.
    assert rows["community_group"]["post"] == "-0.500000"


def test_the_note_tells_the_story(audited):
    note = (audited / NOTE).read_text()
    for words in (
        "shows nothing about language models",
        f"The top score was shared with {CAT}.",
        "1 in the 10 min before the shock, and 0 in the same time after it",
        f"the bridge rank of {BOB} went from 1.00 to 4.00",
        "The score fell for: groups.",
        *INSTRUMENT_LABELS.values(),
    ):
        assert words in note


def test_failed_answers_are_not_taken_for_perceptions(path_town):
    right = ranking("centrality_rank", PATH_ORDER) + path_town.ties(PATH)
    only_one_pair = [row for row in right if row[1:3] == (ANN, BOB)]
    by_name = ranking("centrality_rank", ROSTER)
    answers = {ANN: right, CAT: failed(by_name) + only_one_pair, DAN: filled_in(by_name)}
    path_town.wave("pre", 100, answers)
    path_town.wave("post", 200, answers)
    path_town.shock(100, BOB)
    analyze(path_town.path)
    reference = path_town / "shock_aligned_centrality_self_position.csv"
    assert row_where(reference, phase="pre")["centrality_top1_hit_rate"] == "0.500000"
    ours = path_town / "shock_change_of_target.csv"
    assert row_where(ours, source="centrality_rank")["pre"] == "1.000000"
    assert row_where(ours, source="micro_tie")["pre"] == "2.500000"  # the mean of 2 and 3 * 1/1


@pytest.mark.parametrize(
    ("waves", "shock_step", "expected"),
    [
        ({"a": 50}, None, ("missing_shock", "", "")),
        ({}, 100, ("no_survey_waves", "", "")),
        ({"a": 101}, 100, ("missing_pre_wave", "", "a")),
        ({"a": 100}, 100, ("missing_post_wave", "a", "")),
        ({"z": 9, "a": 100, "b": 100, "c": 1000, "d": 200}, 100, ("ok", "b", "d")),
    ],
)
def test_alignment(path_town, waves, shock_step, expected):
    for wave, step in waves.items():
        path_town.wave(wave, step, {ANN: path_town.ties(PATH)})
    if shock_step:
        path_town.shock(shock_step, BOB)
    analyze(path_town.path)
    tables = list(path_town.path.glob("shock_aligned_*.csv"))
    rows = [row for table in tables for row in read_rows(table)]
    assert len(tables) == 6
    assert {(row["alignment_status"], row["pre_wave"], row["post_wave"]) for row in rows} == {
        expected
    }


def test_the_first_isolation_counts_and_what_weakens_it_is_said(shocked):
    formats.shock_log_path(shocked.path).unlink()
    shocked.shock(5, None, "unshock")
    shocked.shock(100, CAT, "shock_isolate_broker", mode="initiate_only")
    shocked.shock(120, DAN)
    formats.provenance_path(shocked.path, "post").write_text('{"mind": "oracle"}')
    notes = " ".join(analyze(shocked.path).notes)
    note = (shocked / NOTE).read_text()
    assert f"{CAT} was isolated (broker_removal)" in note
    assert "could be drawn into one" in note
    for caveat in ("lifted or replaced at step 120", "before (rules) and after (oracle)"):
        assert caveat in note
        assert caveat in notes


def test_a_target_who_is_not_in_town_is_reported(shocked):
    formats.shock_log_path(shocked.path).unlink()
    shocked.shock(100, "Nobody")
    assert any("Nobody, is not on the roster" in note for note in analyze(shocked.path).notes)
    assert not (shocked / "shock_change_of_target.csv").exists()


def test_names_stay_text(tmp_path):
    name = "=B|<b>_x_*$y$"
    folder = study(tmp_path / "run", roster=(ANN, name, CAT, DAN))
    analyze(folder.path)
    note = (folder / NOTE).read_text()
    assert r"=B\|\<b\>\_x\_\*\$y\$ was isolated" in note
    assert "<b>" not in note
    assert read_rows(folder / "shock_aligned_prepost_summary.csv")[0]["target_agent"] == f"'{name}"
