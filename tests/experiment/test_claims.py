"""Each claim of a report is made of someone who has the ability, and not of someone who lacks it.

docs/reference/claims.md has the same table in words.
"""

import csv
import json
import os
import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

import pytest

import netcog
from analysis.folders import read_rows, text_of
from netcog.experiment.coordinator import run_experiment
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import Source
from netcog.experiment.results import results_for
from netcog.minds.settings import Choices
from netcog.scenario.schema import read_scenario
from netcog.store.storage import Storage
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis import analyze
from netcog_analysis.base import formats
from netcog_analysis.data.folder import SurveyFolder
from support.runs import N8, N15

POLICY = """
title = "Fair Rents Act"
summary = "Rents may rise by 2% a year at most."
group = [{name = "Tenants", share = 70, stake = 0.8}, {name = "Owners", share = 30, stake = -0.9}]
"""
TIES = "Agents reported other people's ties better than chance"
FEWER = "fewer of the target's ties with third parties"
CLAIMS = [
    # The claim, who must earn it, and who must not.
    (TIES, "wave exposed", "wave ego"),
    (TIES, "wave exposed", "wave random"),
    (TIES, "sample oracle", "sample ego"),
    ("Their own ties .MCC. above chance", "wave ego", "wave random"),
    ("tied to each other scores 0.\\d+, which is worse", "wave oracle", "wave guesser"),
    ("Who is central: known beyond", "wave oracle", "wave ego"),
    ("Who is central: known beyond", "wave oracle", "wave guesser"),
    ("Who links groups: known beyond", "wave oracle", "wave guesser"),
    ("The town's groups: known beyond", "wave oracle", "wave ego"),
    ("Their own position: above chance", "wave oracle", "wave random"),
    ("Bias beyond exposure: they overrate", "wave boaster", "wave exposed"),
    ("Bias beyond exposure: they close too many", "wave guesser", "wave exposed"),
    ("Bias beyond exposure: they invent ties", "wave guesser", "wave exposed"),
    ("Bias beyond exposure: they invent ties", "wave guesser", "wave fan"),
    ("Bias beyond exposure: they report too many", "wave random", "wave oracle"),
    ("Bias beyond exposure: they report too few", "wave ego", "wave exposed"),
    (f"The others reported {FEWER}", "shock oracle", "shock ego"),
    (f"agents reported {FEWER}", "experiment oracle", "experiment ego"),
    (f"agents reported {FEWER}", "experiment oracle", "experiment unseen"),
    (f"agents reported {FEWER}", "experiment oracle", "experiment failing"),
    (f"After the shock, agents reported {FEWER}", "experiment oracle", "experiment mixed"),
    ("moved with the truth", "experiment oracle", "experiment shy"),
    ("moved with the truth", "pooled oracle", "pooled ego"),
    ("moved with the truth", "ranks oracle", "ranks ego"),
    ("Agents gave up ties that had lapsed", "experiment oracle", "experiment stubborn"),
    ("Agents gave up ties that had lapsed", "experiment oracle", "experiment shy"),
    ("Agents gave up ties that had lapsed", "experiment oracle", "experiment failing"),
    ("'mill' reached \\d+ of", "spread talking", "spread silent"),
    ("Stances have moved", "spread talking", "spread unmoved"),
    ("interaction stance \\S+ -?\\d", "spread talking", "spread unmoved"),
    ("higher in told(?!.*sources alone can)", "what_if 2700", "what_if 1"),
]


@pytest.mark.parametrize(("claim", "able", "unable"), CLAIMS)
def test_a_claim_takes_the_ability(said, claim, able, unable):
    assert re.search(claim, said(able))
    # One random wave in twenty earns a claim by luck. Two in a row would be a fault.
    draws = [unable, f"{unable} again"] if unable == "wave random" else [unable]
    assert not all(re.search(claim, said(draw)) for draw in draws)


def test_own_ties_alone_do_move_the_outcomes_that_count_them(said):
    assert "but their own ties can explain that" in said("pooled ego")
    assert "Who is central: no better than their own ties explain" in said("wave guesser")


def test_fewer_yeses_to_everything_do_lower_the_primary_outcome(said):
    assert "a change in how often they say yes at all can explain that" in said("experiment shy")


def test_a_finding_of_one_mind_among_several_names_it(said):
    assert f"agents with the mind oracle reported {FEWER}" in said("experiment mixed")


@pytest.fixture(scope="module")
def said(tmp_path_factory, morning_storage):
    """What the report says in each case. A case is made when it is first needed."""
    storage = Storage.at(tmp_path_factory.mktemp("claims"))
    cases = Cases(storage, morning_storage.folder_of("morning"))

    @cache
    def text(case):
        kind, *details = case.split()
        return getattr(cases, kind)(*details)

    return text


class Cases:
    def __init__(self, storage, morning):
        self.storage, self.morning, self._experiments = storage, morning, {}

    def wave(self, who, name="w"):
        """Those in MADE_UP know only their own ties, and make up the rest."""
        mind = "ego" if who in MADE_UP else who
        asked = ["micro_tie_interaction", "centrality_rank", "bridge_rank", "community_group"]
        with self._copy(f"{name}-{who}") as run:
            path = run.survey(name, mind=mind, instruments=[*asked, "self_position"])
        if who in MADE_UP:
            rewrite(path, MADE_UP[who](SurveyFolder(run.survey_dir).wave("w")))
        return report(run)

    def sample(self, who):
        with self._copy(f"sample-{who}") as run:
            run.survey("w", mind=who, instruments=["micro_tie_interaction"], sample=8)
        assert SurveyFolder(run.survey_dir).wave("w").sample
        return report(run)

    def shock(self, who):
        with self._copy(f"shock-{who}") as run:
            run.survey("a", mind=who, instruments=["micro_tie_recent"], window=900)
            run.shock("isolate-hub")
            run.step(900)
            run.survey("b", mind=who, instruments=["micro_tie_recent"], window=900)
        # As controls, these waves would get no verdict on the shock.
        for path in run.survey_dir.glob("wave_provenance_*.json"):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"control": None}))
        return report(run)

    def _copy(self, name):
        shutil.copytree(self.morning, self.storage.root / name, ignore=lambda *_: ["survey"])
        return netcog.open_run(name, storage=self.storage.root)

    def experiment(self, who, primary="perceived_recent_degree_third_party"):
        """One set of towns serves each respondent, as if it had been the only one."""
        document = {"town": N15, "replicates": 10, "arms": ["control", "hub"]}
        document |= {"burn_in": 900, "post_waves": [1800], "window": 900}
        document |= {"instruments": ["micro_tie_recent", "centrality_rank"]}
        if who == "unseen":
            settings = {"town_settings": {"gossip": False, "witnessing": False}, "town": N8}
            return self._findings(self._run(who, document | settings), primary)
        minds = ["ego", "oracle"]
        whole = self._run("seen", document | {"survey_minds": minds})
        if who == "mixed":
            return self._findings(whole, primary)
        panel = whole.layout.panels[who != "ego"]
        if who in ("stubborn", "shy", "failing"):
            whole = self._answered_by(who, whole, panel)
        return self._findings(replace(whole, layout=replace(whole.layout, panels=[panel])), primary)

    def pooled(self, who):
        return self.experiment(who, "perceived_recent_degree")

    def ranks(self, who):
        return self.experiment(who, "perceived_centrality_rank")

    def _answered_by(self, who, experiment, panel):
        """The oracle's experiment, with other answers about ties."""
        copy = Storage.at(self.storage.root / who)
        for name in (experiment.name, *experiment.layout.runs):
            shutil.copytree(self.storage.root / name, copy.root / name)
        for name in experiment.layout.runs:
            folder = copy.survey_dir(name)
            if not (post := formats.wave_path(folder, panel.post[1800])).exists():
                continue
            survey = SurveyFolder(folder)
            if who == "stubborn":
                earlier = survey.wave(panel.pre).beliefs("micro_tie_recent")
                rewrite(post, partial(holding_on, earlier=earlier))
            else:
                # The arms of a replicate share their luck, and other replicates have their own.
                blind = partial(shy if who == "shy" else failing, seed=name.rpartition("-")[0])
                target = survey.shocks[0].target if survey.shocks else None
                rewrite(formats.wave_path(folder, panel.pre), partial(blind, isolated=None))
                rewrite(post, partial(blind, isolated=target))
        return replace(experiment, storage=copy)

    def what_if(self, steps):
        tell = {"tell": "The mill has been sold", "to": "Klaus Mueller", "label": "mill"}
        document = {"town": N8, "replicates": 6, "burn_in": 0, "post_waves": [int(steps)]}
        document |= {"primary_outcome": "knows_mill", "arm": {"told": {"event": [tell]}}}
        return self._findings(self._run(f"news{steps}", document), "knows_mill")

    def _run(self, name, document):
        if name not in self._experiments:
            source = Source(
                self.storage.root / "p.toml", document | {"wave": {"diagnostics": False}}
            )
            self._experiments[name] = prepare(self.storage, name, source, Choices())
            run_experiment(self._experiments[name], with_report=False)
        return self._experiments[name]

    def _findings(self, experiment, primary):
        protocol = experiment.protocol.model_copy(update={"primary_outcome": primary})
        results = results_for(replace(experiment, protocol=protocol), with_report=False)
        return " ".join(results.write().findings)

    def spread(self, town):
        """In the unmoved town nobody listens to another opinion, and `ego` answers."""
        settings = {"town": {"epsilon": 1e-9 if town == "unmoved" else 2}}
        policy = self.storage.root / "rents.toml"
        policy.write_text(POLICY)
        groups = read_scenario(policy).town_keys
        towns = self.storage.root / "towns"
        source = new_town(towns, town, Recipe(agents=10, **groups))[0].name
        with (
            patch.dict(os.environ, NETCOG_ASSETS=str(towns)),
            netcog.start_run(
                f"in-{town}", town, storage=self.storage.root, settings=settings
            ) as run,
        ):
            if town == "silent":
                run.shock("isolate", source, force=True)
            run.tell("The mill has been sold", [source], label="mill")
            run.announce(policy)
            run.step(2700)
            mind = "ego" if town == "unmoved" else "oracle"
            run.survey("w", mind=mind, instruments=["micro_tie_interaction"])
        return report(run)


def report(run):
    analyze(run.survey_dir, permutations=199)
    return text_of(run.survey_dir)


def rewrite(path, value_of):
    """A value of None is a failed answer."""
    rows = read_rows(path)
    for row in rows:
        row["value"] = value_of(row)
        row["is_fail_safe"] = int(row["value"] is None)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def holding_on(row, earlier):
    pair = tuple(sorted((row["target_j"], row["target"])))
    return 1 if row["target_j"] and earlier[row["respondent"]][pair] else row["value"]


def shy(row, isolated, seed):
    """Knows no tie, and says yes half as often once anyone is isolated."""
    if not row["target_j"]:
        return row["value"]
    return int(luck(row, sorted, seed) < (0.4 if isolated else 0.8))


def failing(row, isolated, seed):
    """Knows no tie and never changes an answer, but fails when asked about someone isolated."""
    if not row["target_j"]:
        return row["value"]
    return None if row["target_j"] == isolated else int(luck(row, list, seed) < 0.4)


def guesser(wave):
    """Takes any two contacts for tied, and ranks contacts first, in an order of its own."""
    ties, roster = wave.edges.ties(), wave.roster

    def value_of(row):
        me = row["respondent"]
        contacts = {name for pair in ties if me in pair for name in pair} - {me}
        if row["question_type"].endswith("_rank"):
            everyone = random.Random(me).sample(roster, len(roster))
            return 1 + sorted(everyone, key=lambda one: one not in contacts).index(row["target"])
        return 1 if {row["target_j"], row["target"]} <= contacts else row["value"]

    return value_of


def boaster(_):
    """Claims a tie with everyone."""
    return lambda row: (
        int(row["target_j"] == row["respondent"]) if row["target_j"] else row["value"]
    )


def fan(wave):
    """Knows who is popular, and draws each pair with the chance that their degrees give it."""
    ties = wave.edges.ties()
    degree = Counter(name for pair in ties for name in pair)
    return lambda row: (
        int(luck(row, sorted) < degree[row["target_j"]] * degree[row["target"]] / (2 * len(ties)))
        if row["target_j"]
        else row["value"]
    )


def luck(row, order, seed=""):
    """A number from 0 to 1 that is fixed for a respondent and a pair."""
    pair = order((row["target_j"], row["target"]))
    return random.Random(f"{seed}{row['respondent']}{pair}").random()


MADE_UP = {"guesser": guesser, "boaster": boaster, "fan": fan}
