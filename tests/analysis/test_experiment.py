"""On the path of `study`: Bob is isolated at step 100, and in the control talks to Cat again."""

import html
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from analysis.folders import ANN, BOB, CAT, DAN, contents, failed, read_rows, row_where, study
from netcog_analysis.experiment.design import Arm, Contrast, Design, Panel, Replicate
from netcog_analysis.experiment.outcomes import Check, Levels, measure
from netcog_analysis.present.experiment.results import write_results

TALK = "perceived_talk_degree"
DESIGN = Design("trial", TALK, [Contrast("hub", "control")], [Panel("pre", {60: "post"})], {})
EVERYONE = (ANN, BOB, CAT, DAN)


@pytest.fixture
def folders(tmp_path):
    return study(tmp_path / "hub"), study(tmp_path / "control", shocked=False)


@pytest.fixture
def replicate(folders):
    hub, control = folders
    arms = {"hub": Arm("h", hub.path, BOB, True), "control": Arm("c", control.path, None, False)}
    return Replicate(1, "", 7, 60, "done", arms=arms)


def compared(replicate, design=DESIGN):
    [comparison] = measure(design, replicate).effects
    return comparison


def write(folder, replicates, design=DESIGN, **options):
    """Replicates that have the same arms are measured once."""
    done = [one for one in replicates if one.status == "done"]
    distinct = {str(one.arms): one for one in done}
    measured = {arms: measure(design, one) for arms, one in distinct.items()}
    measurements = [measured[str(one.arms)] for one in done]
    return write_results(
        folder, design, replicates, measurements, **{"with_report": False, **options}
    )


def copies(replicate, n, **changes):
    return [replace(replicate, number=number, **changes) for number in range(1, n + 1)]


def test_levels_by_hand(replicate):
    levels = compared(replicate).levels
    assert levels[TALK] == Levels(2, 0, 2, 3)
    assert levels["true_recent_degree"] == Levels(1, 0, 1)
    assert levels["true_degree"] == Levels(2, 2, 2)
    assert levels["true_recent_ties"] == Levels(2, 1, 2)
    assert levels["perceived_centrality_rank"] == Levels(1, 4, 2, 3)
    assert levels["true_recent_centrality_rank"] == Levels(2.5, 3.5, 2.5)
    # Of Bob's two ties, Ann and Cat each have one to see as a third party, and Dan both.
    assert levels[f"{TALK}_third_party"] == Levels(4 / 3, 0, 4 / 3, 3)
    assert levels["true_talk_degree_third_party"] == Levels(4 / 3, 4 / 3, 4 / 3, 3)
    assert levels["exposed_talk_degree_third_party"].d is None
    assert levels["own_rating"] == Levels(4, 4, 4)
    # Ann and Cat each deny one of the two third-party ties; Dan denies both, so has no MCC.
    assert levels["talk_mcc"] == Levels(1, 0.5, 1, 2)
    assert levels["talk_criterion"].d > 0 > levels["talk_d_prime"].d
    assert "perceived_recent_degree" not in levels


def test_only_those_who_answered_in_both_and_are_no_target_count(folders, replicate):
    hub, control = folders
    yes, no = hub.ties([(ANN, BOB)], "micro_tie_recent"), hub.ties([], "micro_tie_recent")
    hub.wave("post", 160, {ANN: no, BOB: yes, CAT: failed(no), DAN: yes})
    control.wave("post", 160, {ANN: yes, BOB: no, CAT: no, DAN: no})
    placebo = replace(replicate.arms["control"], target=DAN)
    levels = compared(replace(replicate, arms={**replicate.arms, "control": placebo})).levels
    assert levels["perceived_recent_degree"] == Levels(None, 0, 1, 1)
    assert levels["perceived_recent_degree"].d == -1
    assert levels[TALK].d is None
    assert "recent_d_prime" in levels
    assert "talk_d_prime" not in levels


def recent_waves(folders, hub_says, control_says):
    """Before, both rightly report Bob's talk with Cat, which goes on in the control alone."""
    for folder, said in zip(folders, (hub_says, control_says), strict=True):
        for wave, step, answers in (("pre", 100, ([(BOB, CAT)],) * 2), ("post", 160, said)):
            rows = (folder.ties(tied, "micro_tie_recent") for tied in answers)
            folder.wave(wave, step, dict(zip((ANN, DAN), rows, strict=True)))
            folder.provenance(wave, window_steps=60)


@pytest.mark.parametrize(
    ("hub_says", "control_says", "kept"),
    [
        (([], []), ([(BOB, CAT)], [(BOB, CAT)]), (0, 1)),
        (([(BOB, CAT)], []), ([(BOB, CAT)], [(BOB, CAT)]), (0.5, 1)),
        (([], []), ([], []), (0, 0)),
    ],
)
def test_revision_follows_the_same_beliefs_into_both_arms(
    folders, replicate, hub_says, control_says, kept
):
    recent_waves(folders, hub_says, control_says)
    assert compared(replicate).levels["revision"] == Levels(1, *kept, 2)


def test_the_effect_is_a_share_of_the_true_one_beside_what_was_seen(tmp_path, folders, replicate):
    """Both see Bob's one tie in the control, and only Ann reports it."""
    recent_waves(folders, ([], []), ([(BOB, CAT)], []))
    folders[0].evidence("post", 160, [], [])
    folders[1].evidence(
        "post", 160, [(who, (BOB, CAT), "talk", 101, "saw") for who in (ANN, DAN)], []
    )
    design = replace(DESIGN, primary_outcome="perceived_recent_degree_third_party")
    results = write(tmp_path, copies(replicate, 6), design)
    row = row_where(tmp_path / "contrasts.csv", is_primary="1")
    shares = [float(row[name]) for name in ("estimate", "share_of_true", "exposed_share_of_true")]
    assert shares == [-0.5, 0.5, 1]
    assert "is 50% of the true one" in results.findings[0]


def test_manipulation_check(tmp_path, folders, replicate):
    assert compared(replicate).check == Check(0, 1, 0, 3, None)
    exposures = [
        (CAT, (BOB, CAT), "talk", 101, "took_part"),
        (BOB, (BOB, CAT), "talk", 101, "took_part"),
        (ANN, (BOB, CAT), "talk", 100, "saw"),
        (DAN, (ANN, DAN), "talk", 130, "took_part"),
    ]
    folders[1].evidence("post", 160, exposures, [])
    write(tmp_path, copies(replicate, 2))
    [row] = read_rows(tmp_path / "manipulation_check.csv")
    assert (row["n_fell"], row["n_isolated_who_talked"]) == ("2", "0")
    assert float(row["mean_could_notice"]) == 1


def test_an_isolation_that_leaked_is_said(tmp_path, replicate):
    leaky = replace(replicate.arms["hub"], survey_dir=replicate.arms["control"].survey_dir)
    results = write(tmp_path, copies(replicate, 6, arms={**replicate.arms, "hub": leaky}))
    assert results.findings[0].startswith("This experiment does not show")
    assert "fail to update" in results.findings[0]
    for caution in ("had new conversations", "exactly 0", "never lowered"):
        assert any(caution in one for one in results.findings)


def test_holm_is_over_conditions_and_the_answer_follows_it(tmp_path, replicate):
    design = replace(DESIGN, primary_outcome="perceived_centrality_rank")
    alone = write(tmp_path, copies(replicate, 6), design)
    assert alone.findings[0].startswith(
        "After the shock, agents ranked the target lower, but the true network did not clearly"
    )
    swept = [*copies(replicate, 6, condition="a=1"), *copies(replicate, 6, condition="a=2")]
    results = write(tmp_path, swept, design)
    row = row_where(tmp_path / "contrasts.csv", is_primary="1", condition="a=2")
    assert [float(row[name]) for name in ("estimate", "p", "p_holm")] == [2, 1 / 32, 1 / 16]
    assert "no test could reject after correction for 2 tests" in results.findings[0]
    assert "It takes at least 7" in results.findings[0]
    assert any("at least 7 replicates" in one for one in results.findings)


def test_with_nothing_done_the_tables_have_their_headers(tmp_path):
    waiting = [Replicate(1, "", 7, 60, "unfinished")]
    results = write(tmp_path, waiting, with_report=True)
    assert results.findings[0].startswith("There is no result yet.")
    assert "1 of 1 replicate is unfinished" in results.report.read_text()
    for name, start in {
        "replicates": "replicate,contrast,outcome,d,",
        "contrasts": "contrast,outcome,n_replicates,estimate,ci_low,ci_high,p,p_holm,",
    }.items():
        [header] = (tmp_path / f"{name}.csv").read_text().splitlines()
        assert header.startswith(start)


def test_what_is_missing_is_counted_and_said(tmp_path, replicate):
    replicates = [
        replicate,
        replace(replicate, number=2, arms={"control": replicate.arms["control"]}),
        Replicate(3, "", 9, 60, "failed", "The disk is full."),
        Replicate(1, "late", 7, 60, "unfinished"),
    ]
    findings = write(tmp_path, replicates).findings
    assert "no test could reject" in findings[0]
    assert findings[1] == "1 of 4 replicates failed. Replicate 3: The disk is full."
    assert "hub arm had no eligible target" in findings[3]
    tests = [row for row in read_rows(tmp_path / "contrasts.csv") if row["is_primary"] == "1"]
    assert [(row["n_replicates"], row["n_missing"], row["ci_low"]) for row in tests] == [
        ("1", "2", ""),
        ("0", "1", ""),
    ]
    status = read_rows(tmp_path / "replicate_status.csv")
    assert [row["arms_without_target"] for row in status] == ["", "hub", "", ""]


def test_tables_are_the_same_in_another_process_which_loads_nothing_heavy(tmp_path, replicate):
    write(tmp_path / "here", [replicate])
    script = """
import pathlib, pickle, sys
from netcog_analysis.experiment.outcomes import measure
from netcog_analysis.present.experiment.results import write_results
folder, design, one = pickle.load(sys.stdin.buffer)
measured = pickle.loads(pickle.dumps(measure(design, one)))
write_results(folder, design, [one], [measured], with_report=False)
assert not {"pandas", "matplotlib", "scipy.stats", "sklearn"} & set(sys.modules)
"""
    renamed = {name: replace(arm, run="other") for name, arm in reversed(replicate.arms.items())}
    given = (tmp_path / "there", replace(DESIGN, name="other"), replace(replicate, arms=renamed))
    environment = {**os.environ, "PYTHONHASHSEED": "5"}
    subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(given), env=environment, check=True
    )
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_the_report_leads_with_the_answer_and_names_stay_text(tmp_path, folders, replicate):
    for folder, ties in zip(folders, ([], [(BOB, CAT)]), strict=True):
        answers = dict.fromkeys(EVERYONE, folder.ties(ties, "micro_tie_recent"))
        for wave in ("early", "post"):
            folder.wave(wave, 160, answers, mind="oracle")
    odd = "=<b>$x^$</b>"
    amendment = {"time": "noon", "key": "replicates", "from": 4, "to": 6}
    design = Design(
        odd,
        "perceived_recent_degree",
        DESIGN.contrasts,
        [Panel("pre", {30: "early", 60: "post"})],
        {"protocol": {"arms": {"hub": odd}}, "amendments": [amendment], "cost_usd": None},
    )
    replicates = [*copies(replicate, 6, condition=odd), Replicate(1, "b", 1, 60, "failed", odd)]
    results = write(tmp_path / "out", replicates, design, with_report=True)
    page = results.report.read_text()
    assert "<b>" not in page
    text = html.unescape(page)
    top = text[: text.index("<img")]
    for said in ("fewer of the target's ties with third parties", "100% of the true one", "1 of 7"):
        assert said in top
    assert top.index("Finding") < text.index("<table") < text.index("from 4 to 6")
    assert text.count("<img") == 3
    assert all(path.exists() for path in results.files)
    drawn = read_rows(tmp_path / "out/figures/experiment_replicates.csv")
    assert [(row["condition"], float(row["d"])) for row in drawn] == [(f"'{odd}", -1)] * 12
    write(tmp_path / "out", replicates[-1:], design, with_report=True)
    assert not any((tmp_path / "out/figures").iterdir())


def test_an_imported_burn_in_brings_its_caveat_on_exposure(tmp_path, replicate):
    measured = measure(DESIGN, replicate)
    imported = replace(measured, minds=[replace(measured.minds[0], imported_at=90)])
    plain, warned = (
        " ".join(write_results(tmp_path, DESIGN, [replicate], [one], with_report=False).findings)
        for one in (measured, imported)
    )
    assert "imported from Smallville at step 90" in warned
    assert "Smallville" not in plain
