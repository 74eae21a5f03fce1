"""How well a real language model answers tie questions in each form.

See docs/reference/tie-forms.md.

    python benchmarks/tie_forms.py FOLDER held-out recall checklist
    python benchmarks/tie_forms.py FOLDER ablation

The `rules` mind lives every town, and the model only answers. Replies are recorded in FOLDER, so
the same command goes on after a stop. benchmarks/serve_smollm3.sh starts the default server.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import bootstrap

from netcog.api import open_run, start_run
from netcog.core.chance import Key
from netcog.core.errors import NoAnswerError
from netcog.minds.factory import MindFactory
from netcog.minds.replies import checked_reply
from netcog.minds.settings import Choices, MindSettings
from netcog.minds.templates import bundled_prompts
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.instruments import INTERACTION
from netcog.survey.plan import plan_wave
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.request import WaveRequest
from netcog.survey.snapshot import Snapshot
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base.pairs import pair_of
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY, Confusion, confusion

STEPS = 1800
# The prompts were written with the Ville in view, and never with these towns.
HELD_OUT = [Recipe(agents=10, communities=2, mixing=0.3, seed=seed) for seed in (101, 102, 103)]
DEVELOPMENT = "base_the_ville_n15"
PEOPLE_EACH = 3
"""In the ablation, each respondent is asked about this many others, drawn at random."""


def lived(storage: Storage, name: str, town: str, seed: int) -> str:
    if not storage.has_run(name):
        start_run(name, town, seed=seed, storage=storage.root).close()
    with open_run(name, storage=storage.root) as run:
        run.step(STEPS - run.status()["step"])
    return name


def with_interval(statistic, *samples: np.ndarray) -> str:
    """A 95% percentile bootstrap over respondents, who are the rows of each sample."""
    rows = np.arange(len(samples[0]))

    def of(chosen: np.ndarray) -> float:
        return statistic(*(sample[chosen] for sample in samples))

    low, high = bootstrap((rows,), of, method="percentile", rng=0).confidence_interval
    return f"{of(rows):.2f} ({low:.2f} to {high:.2f})"


# Whole waves, in towns that were not used in development


def held_out(storage: Storage, settings: dict[str, object], forms: list[str]) -> None:
    assets = storage.root / "towns"
    os.environ["NETCOG_ASSETS"] = str(assets)
    runs = []
    for recipe in HELD_OUT:
        if not (assets / (town := f"town{recipe.seed}")).exists():
            new_town(assets, town, recipe)
        runs.append(lived(storage, f"held-out-{recipe.seed}", town, recipe.seed))
    print("| Form | Mind | Third-party MCC | Share of the rules' | Where defined | Own pairs |")
    print("|---|---|---|---|---|---|")
    for form in forms:
        by_rules = [scores(storage, run, form, {}) for run in runs]
        by_model = [scores(storage, run, form, settings) for run in runs]
        rules = np.concatenate([third for third, _ in by_rules])
        for mind, each in (("rules", by_rules), (settings["mind"], by_model)):
            third, own = map(np.concatenate, zip(*each, strict=True))
            # A respondent who names no tie has no MCC, and has shown nothing: that counts as 0.
            counted, baseline = np.nan_to_num(third), np.nan_to_num(rules)
            cells = (
                with_interval(np.mean, counted),
                with_interval(lambda ours, theirs: ours.mean() / theirs.mean(), counted, baseline),
                f"{np.nanmean(third):.2f}, for {np.isfinite(third).sum()} of {len(third)}",
                f"{np.nan_to_num(own).mean():.2f}",
            )
            print(f"| {form} | {mind} | {' | '.join(cells)} |")
        by_town = (
            f"{np.nan_to_num(ours).mean():.2f} against {np.nan_to_num(theirs).mean():.2f}"
            for (ours, _), (theirs, _) in zip(by_model, by_rules, strict=True)
        )
        print(f"\nBy town: {'; '.join(by_town)}\n", flush=True)


def scores(
    storage: Storage, name: str, form: str, settings: dict[str, object]
) -> tuple[np.ndarray, np.ndarray]:
    """Each respondent's MCC on third-party pairs and on their own. "Unsure" counts as no."""
    wave = f"{form}-{'model' if settings else 'rules'}"
    with open_run(name, storage=storage.root, settings=settings) as run:
        if wave not in run.status()["waves"]:
            run.survey(wave, instruments=INTERACTION.name, tie_form=form, reading_check=False)
    answered = SurveyFolder(storage.survey_dir(name)).wave(wave)
    css = css_of_wave(answered, INTERACTION.name)
    truth = tie_matrix(css.roster, answered.edges.ties())
    return confusion(css, truth, THIRD_PARTY).mcc, confusion(css, truth, OWN).mcc


# Which change does the work, in the town that was used in development


class Variant(NamedTuple):
    is_filtered: bool
    is_a_list: bool
    has_role_play: bool


VARIANTS = {
    "recall": Variant(True, True, False),
    "recall, with the role-play": Variant(True, True, True),
    "the checklist, filtered": Variant(True, False, True),
    "the checklist": Variant(False, False, True),
    "a list, not filtered": Variant(False, True, True),
}


def ablation(storage: Storage, settings: dict[str, object]) -> None:
    name = lived(storage, "development", DEVELOPMENT, 0)
    print("| Asked as | MCC | Hits | False alarms | The rules' MCC | Tokens in | Out |")
    print("|---|---|---|---|---|---|---|")
    with RunFile.open(storage.folder_of(name)) as file:
        for label, variant in VARIANTS.items():
            file.book.wave = label
            ours = np.array([*counts(file, variant, MindFactory(Choices(**settings)))])
            rules = np.array([*counts(file, variant, MindFactory())])
            sql = "SELECT avg(tokens_in), avg(tokens_out) FROM ledger WHERE wave = ?"
            hits, false_alarms, *_ = ours.sum(axis=0)
            cells = (
                *(with_interval(pooled_mcc, ours), hits, false_alarms, f"{pooled_mcc(rules):.2f}"),
                *(f"{tokens:,.0f}" for tokens in file.query(sql, label)[0]),
            )
            print(f"| {label} | {' | '.join(map(str, cells))} |", flush=True)


def pooled_mcc(counts: np.ndarray) -> float:
    return float(np.nan_to_num(Confusion(*counts.sum(axis=0).astype(float)).mcc))


def counts(file: RunFile, variant: Variant, factory: MindFactory) -> Iterator[list[int]]:
    """For each respondent: hits, false alarms, misses and correct noes, on third-party pairs."""
    form = "recall" if variant.is_a_list else "checklist"
    plan = plan_wave(file, "w", WaveRequest(instruments=[INTERACTION.name], tie_form=form), factory)
    plan = replace(plan, mind=with_role_play(plan.mind) if variant.has_role_play else plan.mind)
    snapshot = Snapshot(file, plan, factory)
    writer = QuestionWriter(snapshot, plan)
    memories_as_in = replace(
        plan.options, tie_form="recall" if variant.is_filtered else "checklist"
    )
    writer._recall = QuestionWriter(snapshot, replace(plan, options=memories_as_in))._recall
    true = {talk.pairs[0] for talk in snapshot.past.talks}
    with closing(factory.mind(plan.mind, file.book)) as mind:
        asked = {}
        for me in plan.respondents:
            others = Key(0, "", me, "ablation", 0).shuffled(set(plan.respondents) - {me}, "")
            items = (
                writer.item(snapshot.resident(me), [INTERACTION], (person,))
                for person in others[:PEOPLE_EACH]
            )
            asked[me] = [(item.questions[0], mind.ask(item.questions[0])) for item in items]
        for me, questions in asked.items():
            cells = [0, 0, 0, 0]
            for question, future in questions:
                try:
                    reply = checked_reply(question, future)
                except NoAnswerError:
                    continue
                for other in set(reply) - {me}:
                    cells[
                        2 * (not reply[other]) + (pair_of(question.person, other) not in true)
                    ] += 1
            yield cells


def with_role_play(mind: MindSettings) -> MindSettings:
    """The recall form with the checklist's opening, in which the model is the respondent."""
    return replace(mind, prompts={"recall.txt": bundled_prompts()["respondent.txt"].read_text()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["held-out", "ablation"])
    parser.add_argument("forms", nargs="*", default=["recall"])
    parser.add_argument("--mind", default="openai:SmolLM3-3B")
    parser.add_argument("--base-url", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--concurrency", type=int, default=1)
    given = parser.parse_args()
    model = {"mind": given.mind, "base_url": given.base_url, "concurrency": given.concurrency}
    model |= {"temperature": 0, "timeout": 900, "price_in": 0, "price_out": 0}
    if given.part == "ablation":
        ablation(Storage.at(given.folder), model)
    else:
        held_out(Storage.at(given.folder), model, given.forms)
