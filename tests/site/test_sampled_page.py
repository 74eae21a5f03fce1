"""A sampled wave in the perception view."""

import shutil
from itertools import combinations

import netcog
from netcog_analysis.data.folder import SurveyFolder


def test_a_sample_shows_one_list_with_unasked_pairs_marked_and_weighted_scores(
    client, site_storage
):
    shutil.copytree(site_storage.folder_of("evil"), site_storage.root / "drawn")
    with netcog.open_run("drawn", storage=site_storage.root) as run:
        path = run.survey(
            "some", instruments="micro_tie", mind="oracle", sample=True, diagnostics=False
        )
    draws = SurveyFolder(path.parent).wave("some").sample.draws
    name, draw = next(iter(draws.items()))
    left_out = draw.listed[:2]
    header, *rows = path.read_text().splitlines(keepends=True)
    kept = [
        row for row in rows if not all(f",{one}," in row.split("micro_tie")[1] for one in left_out)
    ]
    path.write_text("".join([header, *kept]))
    path.with_name("perception_survey_some_meta.json").unlink()

    view = client.get("/api/runs/drawn/perception/", {"wave": "some", "respondent": name}).json()
    (side,) = view["sides"]
    outcomes = {tuple(pair["names"]): pair["outcome"] for pair in side["pairs"]}
    assert list(outcomes) == list(combinations(draw.listed, 2))
    assert [pair for pair, outcome in outcomes.items() if outcome == "unasked"] == [left_out]
    assert side["scores"] == {}
    assert {row["name"]: row["actual"] for row in side["weighted"]}["Hit rate, third-party"] == 1
    assert any("is a sample" in note for note in view["notes"])
    shutil.rmtree(site_storage.root / "drawn")
