"""Krackhardt's two studies, against the values that R's sna gives."""

import json
from pathlib import Path

import pytest

from analysis.folders import read_rows
from netcog_analysis import score_css
from netcog_analysis.measures.human_scores import MANAGERS, SILICON_SYSTEMS

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "human-css"
PUBLISHED = {"hightech-friendship": MANAGERS, "silicon-friendship": SILICON_SYSTEMS}

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the human data is not in {DATA}")


@pytest.fixture(scope="module", params=PUBLISHED)
def study(request):
    return request.param, score_css(DATA / f"{request.param}.csv").summary


def assert_holds(found, expected, path=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{path}/{key}")
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_holds(one, other, path)
    else:
        assert found == pytest.approx(expected, abs=1e-6), path


def test_network_values(study):
    name, summary = study
    expected = json.loads((DATA / f"{name}-expected.json").read_text())
    del expected["computed_with"]
    qap = expected["qap_consensus_vs_las_intersection"]
    del qap["permutations"]
    for key in ("null_mean", "null_sd"):  # these vary with the draws
        assert summary["qap_consensus_vs_las_intersection"][key] == pytest.approx(
            qap.pop(key), abs=0.008
        )
    assert_holds(summary, expected)


def test_each_perceiver(study):
    name, summary = study
    expected = [
        {key: text if key == "perceiver" else float(text) if text else None for key, text in row}
        for row in map(dict.items, read_rows(DATA / f"{name}-expected-perceivers.csv"))
    ]
    assert list(summary["perceivers"][0]) == list(expected[0])
    assert_holds(summary["perceivers"], expected)


def test_the_figures_that_reports_quote(study):
    name, summary = study
    published = PUBLISHED[name]
    assert published.n_respondents == len(summary["perceivers"])
    groups = [(summary["scores"][scope], quoted) for scope, quoted in published.scores.items()]
    for computed, quoted in [*groups, (summary["biases"], published.biases)]:
        for key, figure in quoted.items():
            places = max(len(str(figure).split(".")[1]), 2 if figure < 1 else 1)
            assert round(computed[key], places) == figure, key
