"""How often the 95% intervals of sampled scores cover the value of a full wave, and their width.

A generated town of 30 takes a full wave before its hub is isolated, and one after. Each sample is
drawn by the real design, keeps the full waves' answers to its own questions, and is scored by the
real estimator. The full waves' values are counted apart, by the code that scores full waves.
"""

import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netcog.acts.shocks import shock
from netcog.core.chance import Key
from netcog.engine.config import Config
from netcog.minds.factory import MindFactory
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage
from netcog.store.storage import Storage
from netcog.survey.logged_facts import Past
from netcog.survey.runner import survey_run
from netcog.survey.sampling import draw_design
from netcog.survey.sizing import SampleRequest, hub_and_broker, network_of
from netcog.town.sources.generated.folder import generated_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base import vocabulary as words
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.sample_design import SampleDesign
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.accuracy import accuracy
from netcog_analysis.measures.groups import community_ids
from netcog_analysis.measures.sampled import people
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.scorer import usable_answers
from netcog_analysis.measures.standing import perceived_degrees, perceived_ranks
from netcog_analysis.measures.truths import matching_layer
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY, confusion, count
from netcog_analysis.stats.sample_estimates import Score, difference
from netcog_analysis.stats.uncertainty import Estimate, mean

AGENTS, STEPS = 30, 3600
TIE_MEASURES = ("hit_rate", "false_alarm_rate", "precision", "mcc", "d_prime")
CHANGES = ("third_party mcc", "hub's degree", "hub's rank", "ari")
RANKINGS = (words.CENTRALITY, words.BRIDGE)
Name = tuple[str, str]
"""A score, and the question that it is of."""


def cut_to(full: Wave, design: SampleDesign) -> Wave:
    listed = {name: {"", *draw.listed} for name, draw in design.draws.items()}
    rows = (row for row in full.answers if row.respondent in listed)
    kept = (row for row in rows if listed[row.respondent] >= {row.target_j, row.target})
    return replace(full, answers=tuple(kept), sample=design)


def full_values(folder: SurveyFolder, wave: Wave, hub: str) -> Iterator[tuple[Name, float | None]]:
    for question in words.TIE_QUESTIONS:
        true = tie_matrix(wave.roster, matching_layer(folder, wave, question).ties)
        for scope in (THIRD_PARTY, OWN):
            pooled = confusion(css_of_wave(wave, question), true, scope).pooled().cells()
            yield from (((f"{scope} {name}", question), pooled[name]) for name in TIE_MEASURES)
        yield ("hub's degree", question), mean(perceived_degrees(wave, question, hub).values())
    for question in RANKINGS:
        yield ("tau_b", question), accuracy(folder, wave, question).sample.estimate().value
        yield ("hub's rank", question), mean(perceived_ranks(wave, question, hub).values())
    yield ("ari", words.COMMUNITY), pooled_ari(wave)
    own = accuracy(folder, wave, words.SELF_POSITION)
    yield ("tau_b", words.SELF_POSITION), own.sample.estimate().value


def pooled_ari(wave: Wave) -> float:
    assert wave.edges
    true, pairs = community_ids(wave.edges.graph()), [*wave.edges.counts[words.CUMULATIVE]]
    answers = usable_answers(wave, words.COMMUNITY).values()
    said = np.array([[groups[a] == groups[b] for a, b in pairs] for groups in answers], dtype=float)
    counts = count(said, np.array([true[a] == true[b] for a, b in pairs], dtype=float)).pooled()
    tp, fp, fn, tn = map(float, counts.counts().values())
    return 2 * (tp * tn - fp * fn) / ((tp + fn) * (fn + tn) + (tp + fp) * (fp + tn))


def sampled_scores(folder: SurveyFolder, wave: Wave, hub: str) -> Iterator[tuple[Name, Score]]:
    for question in words.TIE_QUESTIONS:
        ties = matching_layer(folder, wave, question).ties
        answers = TieAnswers(wave, question, ties)
        for scope in (THIRD_PARTY, OWN):
            scores = answers.scores(scope)
            yield from (((f"{scope} {name}", question), scores[name]) for name in TIE_MEASURES)
        yield ("hub's degree", question), people.standing(wave, question, hub)
    for question in RANKINGS:
        yield ("tau_b", question), accuracy(folder, wave, question).sample
        yield ("hub's rank", question), people.standing(wave, question, hub)
    yield ("ari", words.COMMUNITY), accuracy(folder, wave, words.COMMUNITY).sample
    yield ("tau_b", words.SELF_POSITION), accuracy(folder, wave, words.SELF_POSITION).sample


def estimates(
    folder: SurveyFolder, waves: list[Wave], design: SampleDesign, hub: str
) -> Iterator[tuple[Name, Estimate]]:
    before, after = (dict(sampled_scores(folder, cut_to(one, design), hub)) for one in waves)
    for name, score in before.items():
        yield name, score.estimate()
        if name[0] in CHANGES:
            yield (f"change in {name[0]}", name[1]), difference(score, after[name])


def main(samples: int = 100, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as root:
        storage = Storage.at(root)
        town = generated_town("thirty", Recipe(agents=AGENTS, communities=3, seed=seed))
        found_run(storage, "thirty", town, Config(seed=seed), Lineage("thirty"), MindFactory())
        with LiveRun(storage, "thirty") as run:
            run.advance(STEPS)
            past = Past(run.file, STEPS, eventlog.last_planted(run.file, STEPS))
            network, targets = network_of(past), hub_and_broker(past)
            survey_run(storage, "thirty", "pre")
            hub = shock(run, "isolate-hub")["target_agent"]
            run.advance(STEPS // 2)
        survey_run(storage, "thirty", "post")
        folder = SurveyFolder(storage.survey_dir("thirty"))
        before, after = (dict(full_values(folder, wave, hub)) for wave in folder.waves)
        truth = {name: value for name, value in before.items() if value is not None}
        for name in (name for name in [*truth] if name[0] in CHANGES):
            truth[f"change in {name[0]}", name[1]] = after[name] - truth[name]
        found: dict[Name, list[Estimate]] = defaultdict(list)
        sizes = []
        for sample in range(samples):
            key = Key(sample, "", "", "sample", STEPS)
            design = draw_design(network, key, *SampleRequest().sizes(AGENTS), targets)
            sizes.append(sum(len(draw.pairs) for draw in design.draws.values()))
            for name, estimate in estimates(folder, folder.waves, design, hub):
                if estimate.value is not None and name in truth:
                    found[name].append(estimate)
    everything = AGENTS * AGENTS * (AGENTS - 1) / 2
    print(f"{samples} samples, each of {statistics.mean(sizes) / everything:.0%} of the wave\n")
    print_table(truth, found)


def print_table(truth: dict[Name, float], found: dict[Name, list[Estimate]]) -> None:
    print("| Score | Question | Full wave | Mean estimate | Covered | Median width |")
    print("|---|---|---|---|---|---|")
    covered = defaultdict(list)
    for name, ours in found.items():
        hits = [one.low - 1e-9 <= truth[name] <= one.high + 1e-9 for one in ours]
        # A value of exactly 0 or 1 can hardly be missed, and would flatter the total.
        if truth[name] not in (0, 1):
            covered["Changes" if name[0].startswith("change") else "Scores"] += hits
        centre = statistics.mean(one.value for one in ours)
        width = statistics.median(one.high - one.low for one in ours)
        cells = f"{truth[name]:.3f} | {centre:.3f} | {sum(hits)} of {len(hits)} | {width:.3f}"
        print(f"| {' | '.join(name)} | {cells} |")
    for kind, hits in covered.items():
        print(f"\n{kind} covered, without values of exactly 0 or 1: {statistics.mean(hits):.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
