import math
from itertools import combinations

import matplotlib.style
import networkx as nx
import pytest
from matplotlib.image import imread
from matplotlib.text import Text

from analysis.folders import ANN, BOB, CAT, DAN, PATH, contents, read_rows, row_where, study
from netcog_analysis import NetcogError, draw_figures, scripts
from netcog_analysis.base import formats
from netcog_analysis.data.shocks import Shock
from netcog_analysis.present.figures import (
    network_over_time,
    rank_accuracy,
    retrieval_scores,
    shock_changes,
    style,
    tie_accuracy,
)
from netcog_analysis.present.figures.layout import fixed_layout, node_labels
from netcog_analysis.present.figures.runs import open_runs, slots

MODULES = (network_over_time, tie_accuracy, rank_accuracy, shock_changes, retrieval_scores)
STEMS = (
    "fig1_network_structure",
    "fig2_micro_tie_accuracy",
    "fig3_centrality_bridge",
    "fig4_shock_delta_summary",
    "fig5_retrieval_diagnostics",
)


@pytest.fixture(scope="module")
def forks(tmp_path_factory):
    root = tmp_path_factory.mktemp("forks")
    # As mathtext, the name of the first run would stop Matplotlib with an error.
    return study(root / "_hub$^^$").path, study(root / "control", shocked=False).path


@pytest.fixture(scope="module")
def figures(forks):
    outputs = draw_figures(forks, width=5)
    assert set(outputs.files) == set((forks[0] / "figures").iterdir())
    return forks[0] / "figures"


@pytest.mark.parametrize("stem", STEMS)
def test_each_figure_has_two_images_its_data_and_a_caption(figures, stem):
    assert imread(figures / f"{stem}.png").shape[1] == 5 * 300
    pdf = (figures / f"{stem}.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 360 " in pdf
    assert b"/Type3" not in pdf
    assert {row["run"] for row in read_rows(figures / f"{stem}.csv")} == {"_hub$^^$", "control"}
    caption = (figures / f"{stem}_README.md").read_text()
    assert "shows nothing about language models" in caption
    assert "(hub isolated), control (no shock)." in caption


def test_removed_agents_are_not_said_to_be_isolated(forks):
    [run] = runs = open_runs(forks[:1])
    run.folder.__dict__["shocks"] = [Shock.removal(100, BOB), Shock.removal(100, CAT)]
    assert list(network_over_time._legend(runs))[-1] == "once removed"
    assert network_over_time._panels(run)[-1].isolated == {BOB, CAT}


def test_the_network_keeps_its_layout_and_gains_early_panels_from_the_chats(figures):
    rows = read_rows(figures / f"{STEMS[0]}.csv")
    agents = [row for row in rows if row["kind"] == "agent"]
    assert len({(row["node_a"], row["x"], row["y"]) for row in agents}) == 4
    assert [(row["step"], row["node_a"]) for row in agents if row["is_isolated"] == "1"] == [
        ("160", BOB)
    ]
    ties = [row["step"] for row in rows if row["kind"] == "tie" and row["run"] == "control"]
    assert ties == ["33"] + ["66"] * 3 + ["100"] * 3 + ["160"] * 4


def test_chance_levels(figures):
    where = {"run": "control", "wave_id": "pre"}
    ties, ranks = (figures / f"{stem}.csv" for stem in STEMS[1:3])
    precision = row_where(ties, truth_layer="background_social_tie", metric="precision", **where)
    recall = row_where(ties, truth_layer="background_or_interaction", metric="recall", **where)
    assert precision["chance"] == "0.333333"  # 2 of the 6 pairs are tied
    assert (recall["value"], recall["chance"]) == ("0.750000", "0.500000")  # yes to 3 of 6
    top3 = row_where(ranks, question_type="bridge_rank", metric="top3_hit_rate", **where)
    assert (top3["value"], top3["chance"]) == ("1.000000", "0.750000")


def test_own_and_third_party_pairs_are_drawn_apart(figures):
    # After the shock all believe in Ann-Dan and Cat-Dan, and miss Ann-Bob and Bob-Cat.
    where = {"run": "_hub$^^$", "wave_id": "post", "truth_layer": "observed_interaction"}
    for scope in ("own", "third_party"):
        row = row_where(figures / f"{STEMS[1]}.csv", metric=f"recall_{scope}", **where)
        assert row["value"] == "0.500000"
    where = {"run": "_hub$^^$", "source": "micro_tie_interaction"}
    own, others = (
        float(row_where(figures / f"{STEMS[3]}.csv", measure=f"degree_{scope}", **where)["pre"])
        for scope in ("own", "third_party")
    )
    # Ann and Cat each report a tie of their own and see the other's. Dan sees both.
    assert (own, others) == (2, pytest.approx(4 / 3))


@pytest.mark.parametrize("module", MODULES)
def test_run_names_and_the_mind_stay_out_of_the_picture(forks, module):
    figure = module.draw(open_runs(forks), 7).figure
    words = " ".join(text.get_text() for text in figure.findobj(Text))
    assert "no shock" in words
    assert not any(name in words for name in ("_hub$^^$", "control", "rules"))


def test_the_control_shows_the_same_agent_over_the_same_window(figures):
    table = figures / f"{STEMS[3]}.csv"
    row = row_where(table, run="control", measure="window_conversations")
    assert (row["target_agent"], row["pre"], row["post"]) == (BOB, "2", "1")
    assert sum(row["panel"] == "accuracy" for row in read_rows(table)) == 2 * (4 * 2 + 4)


def test_retrieval_histograms_hold_every_memory(figures):
    where = {"run": "control", "wave_id": "pre", "score": "final_score"}.items()
    rows = [row for row in read_rows(figures / f"{STEMS[4]}.csv") if where <= row.items()]
    assert [row["share"] for row in rows if float(row["share"])] == ["0.333333"] * 3
    assert (rows[0]["n_memories"], rows[0]["median"]) == ("3", "0.500000")


def test_a_wave_that_forks_share_is_one_observation(forks):
    runs = open_runs([*forks, forks[0].parent])
    assert len(runs) == 2
    assert [(slot.step, slot.is_shared) for slot in slots(runs)] == [(100, True), (160, False)]


@pytest.mark.parametrize("width", [3.5, 10])
@pytest.mark.parametrize("module", MODULES)
def test_nothing_is_cut_off_and_no_panels_overlap(forks, module, width):
    with matplotlib.style.context(["default", style.RC]):
        figure = module.draw(open_runs(forks), width).figure
        figure.draw_without_rendering()
        boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    page = figure.bbox.padded(1)
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in boxes)
    assert not any(one.padded(-1).overlaps(other) for one, other in combinations(boxes, 2))


def test_what_cannot_be_drawn_is_said_and_its_old_copy_goes(path_town, tmp_path, capsys):
    out = tmp_path / "out"
    out.mkdir()
    (out / f"{STEMS[3]}.png").touch()
    arguments = [str(path_town.path), "--output-dir", str(out), "--width", "3.5"]
    assert scripts.generate_figures(arguments) == 0
    assert f"{STEMS[3]} is not written: it needs a run with a shock" in capsys.readouterr().out
    first = contents(out)
    assert {name.name[:4] for name in first} == {"fig1"}
    scripts.generate_figures(arguments)
    assert contents(out) == first


def test_a_control_without_the_same_steps_is_left_out(shocked, path_town):
    path_town.wave("pre", 100, {ANN: path_town.ties(PATH)})
    formats.chats_path(shocked.path, 160).unlink()
    plate = shock_changes.draw(open_runs([shocked.path, path_town.path]), 7)
    assert {row["run"] for row in plate.data.rows} == {"hub"}
    assert "leaves out run: it has no shock" in plate.notes[-1]
    assert "No chat file reaches step 160" in plate.notes[0]


def test_of_many_steps_those_around_the_shock_are_kept(path_town):
    for step in range(200, 1300, 100):
        path_town.truth(step, [(10, (CAT, DAN))])
    path_town.shock(200, CAT)
    plate = network_over_time.draw(open_runs([path_town.path]), 7)
    steps = {row["step"] for row in plate.data.rows}
    assert len(steps) == 6
    assert steps >= {100, 200, 300, 1200}


@pytest.mark.parametrize("width", [0, 2.9, 21, math.nan])
def test_an_impossible_width(shocked, width):
    with pytest.raises(NetcogError, match="Give a width from 3 to 20"):
        draw_figures([shocked.path], width=width)


@pytest.mark.parametrize("n", [2, 3, 15, 40])
@pytest.mark.parametrize("density", [0, 0.05, 0.3, 1])
def test_nodes_keep_their_distance(n, density):
    places = fixed_layout(nx.relabel_nodes(nx.gnp_random_graph(n, density, seed=1), str))
    widest_node = 1.2 / n**0.5  # a node's diameter in the smallest panel that figure 1 draws
    assert min(math.dist(*pair) for pair in combinations(places.values(), 2)) > widest_node


def test_node_labels_are_distinct():
    assert list(node_labels(["Maria Lopez", "Mei Lin", ANN]).values()) == ["MaL", "MeL", "AA"]
    assert list(node_labels(["Maria Lopez", "Mary Lin"]).values()) == ["1", "2"]
