"""Conditions, minds and finer shocks, tested against each other."""

from functools import partial
from statistics import mean

import pytest

import netcog
from netcog.experiment import preparing
from netcog_analysis.base import formats
from netcog_analysis.stats.sign_flip import infer
from support.runs import N15, read_rows

SINGLE = {
    "arms": ["control"],
    "post_waves": None,
    "burn_in": 700,
    "instruments": ["micro_tie_interaction"],
}
RECENT = "perceived_recent_degree_third_party"


def table(storage, name, **only):
    rows = read_rows(storage.root / "small" / f"{name}.csv")
    return [row for row in rows if all(row[key] == str(value) for key, value in only.items())]


def test_a_sweep_of_the_survey_shares_its_towns_and_gives_one_test(storage, cli, protocol):
    sweep = '[sweep]\nwave.retriever = ["standard", "forgetting:capacity=0"]\n'
    done = cli("experiment", protocol(SINGLE | {"replicates": 6}, sweep), "--jobs", 1)
    assert done.code == 0, done.err
    runs = [path.parent.name for path in storage.root.glob("*/run.sqlite")]
    assert sorted(runs) == [f"small-r0{number}-burn-in" for number in range(1, 7)]

    (test,) = table(storage, "comparisons", is_primary=1)
    assert (test["factor"], test["against"]) == ("wave.retriever", "standard")
    each = table(storage, "comparisons_by_replicate", outcome=test["outcome"])
    assert {row["y_level"] for row in each} == {"0.0"}  # With no memories, nobody names a tie.
    ds = [-float(row["y_against"]) for row in each]
    assert float(test["estimate"]) == pytest.approx(mean(ds))
    assert float(test["p"]) == infer(ds).p == 2 / 2**6
    sentence = "is lower with retriever=forgetting:capacity=0 (0.00) than with standard"
    assert sentence in " ".join(done.out.split())
    assert sentence in (storage.root / "small/report.html").read_text()
    assert (storage.root / "small/figures/experiment_comparisons.png").exists()


@pytest.mark.usefixtures("tables_only")
def test_a_sweep_from_before_towns_were_shared_keeps_its_runs(storage, cli, protocol, monkeypatch):
    path = protocol({"replicates": 1, "post_waves": [20]}, "[sweep]\nwave.max_memories = [5, 50]\n")
    with monkeypatch.context() as earlier:
        apart = partial(preparing.replicated_layout, shares_towns=False)
        earlier.setattr(preparing, "replicated_layout", apart)
        assert cli("experiment", path, "--jobs", 1).code == 0
    runs, rows = storage.run_names(), table(storage, "replicates")
    assert "small-c2-r01-hub" in runs
    assert cli("experiment", path, "--jobs", 1).code == 0
    assert (storage.run_names(), table(storage, "replicates")) == (runs, rows)


@pytest.mark.usefixtures("tables_only")
def test_minds_are_compared_on_accuracy_and_on_biases(storage, cli, protocol):
    minds = {"survey_minds": ["oracle", "rules", "exposed"], "wave.diagnostics": True}
    assert cli("experiment", protocol(SINGLE | minds), "--jobs", 1).code == 0
    tests = table(storage, "comparisons", is_primary=1)
    assert [(test["level"], test["against"], test["n_tests"]) for test in tests] == [
        ("rules", "oracle", "3"),
        ("exposed", "oracle", "3"),
        ("exposed", "rules", "3"),
    ]
    assert float(tests[0]["mean_against"]) == 1
    for bias in ("density", "small_world"):
        (test,) = table(storage, "comparisons", outcome=f"talk_{bias}_bias", level="rules")
        assert float(test["mean_against"]) == 0 != float(test["mean_level"])
    test, _ = table(storage, "comparisons", outcome="talk_density_bias_excess", level="exposed")
    assert float(test["mean_level"]) == 0


@pytest.mark.usefixtures("tables_only")
def test_a_shocks_effect_is_compared_and_its_horizon_adds_up(storage, cli, protocol):
    changes = {"survey_minds": ["exposed", "ego"], "wave.diagnostics": True, "town": N15}
    changes |= {"burn_in": 1500, "post_waves": [900]}
    assert cli("experiment", protocol(changes), "--jobs", 1).code == 0
    effects = {row["mind"]: row for row in table(storage, "contrasts", outcome=RECENT)}
    (test,) = table(storage, "comparisons", outcome=RECENT, contrast="hub-control")
    assert float(effects["ego"]["estimate"]) == 0
    assert float(test["estimate"]) == pytest.approx(-float(effects["exposed"]["estimate"]))
    assert float(test["estimate"]) != 0

    assert {float(row["estimate"]) for row in table(storage, "horizon", mind="ego")} == {0}
    rings = table(storage, "horizon", mind="exposed")
    assert [row["estimate"] for row in rings] == [row["exposed_estimate"] for row in rings]
    sizes = [float(row["mean_respondents"]) * int(row["n_replicates"]) for row in rings]
    assert sum(sizes) == 2 * 14
    degrees = []
    for row in table(storage, "replicates", outcome=RECENT, mind="ego"):
        with netcog.open_run(f"small-r0{row['replicate']}-burn-in") as run:
            degrees.append(run.true_network().degree[row["target"]])
    assert (rings[0]["distance"], sizes[0]) == ("1", sum(degrees))


@pytest.mark.usefixtures("tables_only")
def test_an_own_instrument_can_be_primary(storage, cli, protocol, tmp_path):
    (tmp_path / "own.toml").write_text(
        '[[instrument]]\nname = "advice"\nform = "tie"\ndirected = true\ntruth = "own_reports"\n'
        'question = "Whom does {person} ask for advice?"\n'
        '[[instrument]]\nname = "lonely"\nform = "scale"\nquestion = "How lonely are you?"\n'
    )
    changes = {
        "instruments": ["advice", "lonely"],
        "primary_outcome": "advice_hit_rate",
        "wave.instrument_file": "own.toml",
    }
    sweep = "[sweep]\nwave.memories = [true, false]\n"
    done = cli("experiment", protocol(SINGLE | changes, sweep), "--jobs", 1)
    assert done.code == 0, done.err
    (test,) = table(storage, "comparisons", is_primary=1)
    assert test["outcome"] == "advice_hit_rate"
    (rate,) = table(storage, "comparisons", outcome="advice_yes_rate")
    assert float(rate["mean_level"]) == 0 < float(rate["mean_against"])
    ratings = [
        float(row["value"])
        for number in (1, 2)
        for row in read_rows(
            formats.wave_path(storage.survey_dir(f"small-r0{number}-burn-in"), "pre")
        )
        if row["question_type"] == "lonely"
    ]
    (lonely,) = table(storage, "comparisons", outcome="lonely_mean")
    assert float(lonely["mean_against"]) == pytest.approx(mean(ratings))


SHOCKS = """
[arm.cut]
event = [{cut = "hub", other = "partner"}]
[arm.introduce]
event = [{introduce = "hub", other = "stranger"}]
[arm.rumour]
event = [{rumour = "hub", other = "stranger", to = "someone"}]
"""


def test_shocks_to_a_pair_have_their_check_and_their_outcome(storage, cli, protocol):
    changes = {
        "arms": ["control"],
        "burn_in": 900,
        "post_waves": [1800],
        "window": 900,
        "primary_outcome": "perceived_recent_tie",
        "instruments": ["micro_tie_recent", "micro_tie_interaction", "micro_tie_social"],
        "survey_minds": ["oracle", "rules"],
        "wave.diagnostics": True,
    }
    done = cli("experiment", protocol(changes, SHOCKS), "--jobs", 1)
    assert done.code == 0, done.err

    def levels(arm, outcome, mind):
        rows = table(storage, "replicates", contrast=f"{arm}-control", outcome=outcome, mind=mind)
        assert len(rows) == 2
        return {float(row["y_arm"]) for row in rows}, {float(row["y_against"]) for row in rows}

    assert levels("cut", "perceived_recent_tie", "oracle")[0] == {0}
    assert levels("introduce", "perceived_talk_tie", "oracle")[0] == {1}
    assert levels("rumour", "true_bond_tie", "rules") == ({0}, {0})
    believed, otherwise = levels("rumour", "perceived_bond_tie", "rules")
    assert (believed, otherwise) == levels("rumour", "exposed_bond_tie", "rules")
    assert otherwise == {0} != believed
    checks = {row["contrast"]: row for row in table(storage, "manipulation_check")}
    assert checks["cut-control"]["n_isolated"] == "2"
    assert checks["cut-control"]["n_isolated_who_talked"] == "0"
    assert float(checks["rumour-control"]["mean_could_notice"]) > 0
    assert "about a pair" in (storage.root / "small/report.html").read_text()


@pytest.mark.usefixtures("tables_only")
def test_a_group_and_a_newcomer_stand_in_for_a_target(storage, cli, protocol):
    arms = """
[arm.several]
event = [{isolate_group = ["Maria Lopez", "Hailey Johnson"]}]
[arm.new]
event = [{newcomer = "Klaus Mueller"}]
"""
    changes = {
        "arms": ["control"],
        "burn_in": 1200,
        "post_waves": [1200],
        "survey_minds": ["oracle"],
        "town_settings.dormant": ["Klaus Mueller"],
    }
    done = cli("experiment", protocol(changes, arms), "--jobs", 1)
    assert done.code == 0, done.err
    for arm, without, n in (("several", "y_arm", "5"), ("new", "y_against", "7")):
        rows = table(storage, "replicates", contrast=f"{arm}-control", outcome=RECENT)
        assert {(float(row[without]), row["n_respondents"]) for row in rows} == {(0, n)}
    checks = {row["contrast"]: row for row in table(storage, "manipulation_check")}
    assert (checks["several-control"]["n_fell"], checks["new-control"]["n_rose"]) == ("2", "2")


@pytest.mark.parametrize(
    ("changes", "more", "complaint"),
    [
        (SINGLE, "", "nothing to compare"),
        ({"arms": ["control"], "primary_outcome": RECENT}, SHOCKS, '"perceived_recent_tie"'),
        ({"primary_outcome": "perceived_recent_tie"}, "", "the arm 'hub' has none"),
        (
            {},
            '[arm.a]\ntarget = "hub"\ntown_settings.dormant = "Maria Lopez"',
            "differ between arms",
        ),
        (SINGLE, '[sweep]\nwave.retriever = ["graph", "graf"]', "Did you mean 'graph'"),
    ],
)
def test_what_cannot_be_compared_is_refused_before_any_run(
    storage, cli, protocol, changes, more, complaint
):
    assert complaint in " ".join(cli("experiment", protocol(changes, more)).err.split())
    assert not list(storage.root.glob("*/run.sqlite"))
