"""Several data sets in one table."""

from itertools import permutations

import pytest

from netcog_analysis import score_css


def boasters(path, n, *, is_directed=False):
    """In a ring, everyone knows the ring, and claims a tie to everyone."""

    def says(perceiver, sender, receiver):
        is_next = (receiver - sender) % n in ((1,) if is_directed else (1, n - 1))
        return int(is_next or perceiver in (sender, receiver))

    cells = ((k, *pair) for k in range(n) for pair in permutations(range(n), 2))
    lines = (f"p{k},p{i},p{j},{says(k, i, j)}\n" for k, i, j in cells)
    path.write_text("perceiver,sender,receiver,value\n" + "".join(lines))
    return path


def values(found, measure):
    return [row["value"] for row in found["rows"] if row["measure"] == measure]


def test_ego_bias_is_on_one_scale_for_groups_of_any_size(cli, tmp_path):
    files = [boasters(tmp_path / f"ring{n}.csv", n) for n in (7, 21)]
    found = cli("css", *files, "--json").json
    # Each ranks themselves first, and the others share the ranks from 2 to n.
    assert values(found, "ego_bias") == pytest.approx([3.5 / 6, 10.5 / 20])
    assert [score_css(x, permutations=0).summary["biases"]["ego_bias"] for x in files] == [
        3.5,
        10.5,
    ]


def test_people_and_a_wave_get_the_same_kind_of_truth(cli, morning, tmp_path):
    people = boasters(tmp_path / "people.csv", 7, is_directed=True)
    flags = ("--truth", "consensus", "--json")
    found = cli("css", people, "morning/pre", *flags, "--output-dir", tmp_path / "out").json
    assert (found["truth"], found["directed"]) == ("consensus", False)
    assert {row["label"] for row in found["rows"]} == {"people", "morning/pre (rules)"}
    alone = [
        cli("css", one, *flags, "--undirected", "--permutations", 0).json
        for one in (people, "morning/pre")
    ]
    assert values(found, "mcc") == [one["scores"]["third_party"]["mcc"] for one in alone]
    assert (tmp_path / "out/comparison.pdf").exists()
    assert "nothing about language models" in (tmp_path / "out/comparison_README.md").read_text()
    assert "same kind of truth" in cli("css", people, "morning/pre", "--truth", people).err


def test_a_table_from_elsewhere_has_its_closure_bias(tmp_path):
    biases = score_css(boasters(tmp_path / "a.csv", 7), truth="consensus", permutations=0).tables
    assert {"closure_bias"} == {one for one in biases["biases"] if "sure" in one}
