"""A methods section. Each sentence depends on what the runs and waves recorded."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

from netcog.core import registry
from netcog.core.system import Fields, all_settings
from netcog.engine.config import Settings
from netcog.minds.settings import MindSettings
from netcog.publishing.latex import escaped
from netcog.publishing.manifest import Manifest, Plan
from netcog.publishing.prompts import write_prompts
from netcog.publishing.survey_methods import Waves
from netcog.publishing.wording import counted, length, listed, sampling
from netcog.store.config_changes import changes_between
from netcog.store.runfile import Checkpoint, RunFile
from netcog.store.storage import Storage
from netcog.survey.plan import saved_plans
from netcog_analysis.base import markdown
from netcog_analysis.base.output import write_text
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import act_history, minds_of, shock_history
from netcog_analysis.data.provenance import import_caveats
from netcog_analysis.experiment.checks import absent_arms
from netcog_analysis.experiment.study import Study
from netcog_analysis.stats.sign_flip import FEWEST_TO_REJECT, MOST_EXACT

_CITED = {
    "park2023": "Park et al., 2023",
    "krackhardt1987": "Krackhardt, 1987",
    "matthews1975": "Matthews, 1975",
    "holm1979": "Holm, 1979",
}
_CITATION = re.compile(f"@({'|'.join(_CITED)})\\b")
_ROLES = {
    "hub": "the hub had the highest degree",
    "broker": "the broker had the highest betweenness",
    "placebo": "the placebo was a random agent at or below the median degree",
    "partner": "the partner had talked with the hub most often",
    "stranger": "the stranger was drawn from those with neither a talk nor a bond with the hub",
    "someone": "someone was drawn at random",
}
_MEANINGS = {
    "earshot": "Others within earshot, which is in tiles, overheard a conversation.",
    "group_size": "A group's talk counted as a conversation of each two of its members.",
}


class Methods:
    def __init__(
        self, storage: Storage, manifest: Manifest, waves: Waves, study: Study | None
    ) -> None:
        self._storage, self._manifest, self._waves, self._study = storage, manifest, waves, study
        self._checkpoints: dict[str, list[Checkpoint]] = {}
        self._towns: set[str] = set()
        self._wave_minds: list[MindSettings] = []
        for member in manifest.members:
            with RunFile.open(storage.folder_of(member.run)) as file:
                self._checkpoints[member.run] = file.checkpoints()
                self._towns.add(f"{file.town.name} ({counted(len(file.town.roster), 'agent')})")
                self._wave_minds += [plan.mind for plan, _ in saved_plans(file).values()]
        self._lived = [one for each in self._checkpoints.values() for one in each]
        self.minds = minds_of(waves.of_the_town, {one.config.mind.name for one in self._lived})

    def write(self, package: Path) -> None:
        plan = self._manifest.plan
        sections = {
            "Simulation": self._simulation(),
            "Design": self._design(plan) if plan else self._runs(),
            "Survey": self._survey(package / "prompts"),
            "Analysis": self._analysis(),
            "Exclusions and amendments": self._exclusions(),
            "Availability": [
                "The archive holds every run with its recorded replies. The command netcog verify "
                "replays and analyses them again, with no access to a model."
            ],
        }
        prose = {title: " ".join(filter(None, each)) for title, each in sections.items()}
        plain = (
            f"## {title}\n\n{_CITATION.sub(lambda x: f'({_CITED[x[1]]})', markdown.escape(text))}"
            for title, text in prose.items()
        )
        write_text(package / "methods.md", markdown.document("# Methods", *plain))
        typeset = [
            f"\\subsection*{{{title}}}\n" + _CITATION.sub(r"\\cite{\1}", escaped(text))
            for title, text in prose.items()
        ]
        write_text(package / "methods.tex", "\n\n".join([r"\section*{Methods}", *typeset]) + "\n")
        shutil.copy(Path(__file__).with_name("references.bib"), package)

    def _simulation(self) -> Iterator[str]:
        configs = [one.config for one in self._lived]
        versions = [one.record["netcog_version"] for one in self._waves.records]
        yield (
            f"We simulated generative agents @park2023 with netcog "
            f"{listed(versions or [self._manifest.netcog_version])} (engine "
            f"{listed(one.engine_version for one in self._lived)}), in "
            f"{listed(sorted(self._towns))}. A step is 10 simulated seconds."
        )
        yield self.minds
        yield from sampling("In the town", (one.mind for one in configs))
        firsts = [asdict(each[0].config.settings) for each in self._checkpoints.values()]
        usual = {key: value for key, value in asdict(Settings()).items() if key != "systems"}
        changed = [
            f"{key} = {listed((one[key] for one in firsts), 'or')}"
            for key, value in usual.items()
            if any(one[key] != value for one in firsts)
        ]
        yield (
            "Runs began with the default settings"
            + f", but for {listed(changed)}" * bool(changed)
            + "."
        )
        for key, meaning in _MEANINGS.items():
            yield meaning * any(getattr(one.settings, key) != usual[key] for one in configs)
        for name in dict.fromkeys(name for one in configs for name in one.settings.systems):
            own = (one.settings.systems for one in configs)
            yield _system(name, [systems[name] for systems in own if name in systems])
        yield f"Memories were embedded with {listed(one.embedder for one in configs)}."
        if stamps := [stamp for one in configs for stamp in one.plugins]:
            yield f"We used {listed(f'{one} ({one.digest})' for one in stamps)}."
        yield from import_caveats(self._waves.records)

    def _design(self, plan: Plan) -> Iterator[str]:
        protocol, post = plan.record["protocol"], plan.panels[0].post
        n, seeds = len({x.number for x in plan.replicates}), {x.seed: 0 for x in plan.replicates}
        yield f"We planned {counted(n, 'replicate')}, seeded with {listed(seeds)}."
        if protocol.get("from_runs"):
            yield f"They began from the runs {listed(protocol['from_runs'])}."
        surveyed = "surveyed" if self._waves.records else "measured"
        if "burn_in" not in plan.factors:
            yield f"Each ran for {length(protocol['burn_in'])}, and was then {surveyed}."
        arms, later = [arm for arm in plan.treatments if arm], listed(map(length, post))
        if post and len(arms) > 1:
            yield (
                f"It was then forked into the arms {listed(arms)}, which were {surveyed} after "
                f"{later}. Arms shared their random draws, unless they took new ones."
            )
        elif post:
            yield f"It ran on, and was {surveyed} again after {later}."
        for arm, sentences in plan.treatments.items():
            where = f"the arm {arm}" if arm else "all arms"
            yield from (f"In {where}: {one[0].lower()}{one[1:]}" for one in sentences)
        yield from self._terms(plan)
        for factor, levels in plan.factors.items():
            yield f"We varied {factor} over {listed(levels)}."
        if any(len(one.conditions) > 1 for one in self._manifest.members):
            yield "Conditions that differed only in the survey shared their towns."

    def _terms(self, plan: Plan) -> Iterator[str]:
        """Define the acts and the roles that the treatments name."""
        unquoted = (one.partition('"')[0] for each in plan.treatments.values() for one in each)
        words = set(re.findall(r"\w+", " ".join(unquoted)))
        for name, act in registry.of_kind("act").items():
            yield f"The act {name} means: {act.about}" * (name in words)
        if roles := [meaning for role, meaning in _ROLES.items() if role in words]:
            rules = listed(f"{k} = {v}" for k, v in plan.record["protocol"]["targets"].items())
            yield (
                f"Going by the conversations before the fork, {listed(roles)}. The rules for hard "
                f"cases were {rules}."
            )

    def _runs(self) -> Iterator[str]:
        for run, checkpoints in self._checkpoints.items():
            seeds = listed(one.config.seed for one in checkpoints)
            yield f"The run {run} has the seed {seeds}, and lasted {length(checkpoints[-1].step)}."
            for old, new in pairwise(checkpoints):
                if (old.config.mind, old.config.settings) != (new.config.mind, new.config.settings):
                    yield f"From step {new.step}, {changes_between(old.config, new.config)}"
            if not self._storage.survey_dir(run).is_dir():
                continue
            folder = SurveyFolder(self._storage.survey_dir(run))
            yield from shock_history(one for one in folder.shocks if not one.is_removal)
            yield from act_history(folder.acts)
            for story in folder.history.stories if folder.history else ():
                yield f"The story '{story.story}' read: \"{story.text}\""
            waves = [f"{wave.id} at step {wave.step}" for wave in folder.waves]
            yield f"It was surveyed as {listed(waves)}." * bool(waves)

    def _survey(self, folder: Path) -> Iterator[str]:
        yield from self._waves.sentences()
        yield from sampling("In the surveys", self._wave_minds)
        lacking = write_prompts(folder, self._waves.records, self._wave_minds, self._lived)
        yield "The prompts' templates are in the supplement." * folder.exists()
        yield f"These templates are those of an earlier netcog: {listed(lacking)}." * bool(lacking)

    def _analysis(self) -> Iterator[str]:
        yield "The truth came from the event log."
        if self._waves.asks_ties:
            yield (
                "Accuracy on ties is the correlation of answers with the truth @matthews1975, with "
                "a respondent's own pairs scored apart. Unless a question had a direction, a pair "
                "counted as tied if either order was called tied. Unsure counted as no."
            )
        if self._study:
            yield from self._tests(self._study)
            return
        if self._waves.has_full_ties:
            yield (
                "In full waves, accuracy on the built-in tie questions was tested against 999 "
                "relabelled and 999 degree-preserving rewired networks, and 95% intervals are over "
                "respondents."
            )
        if self._waves.samples:
            yield "In sampled waves, 95% intervals cover the error of sampling alone."
        yield "All results describe the towns that were run, and not how towns vary."

    def _tests(self, study: Study) -> Iterator[str]:
        n_done, design = len({one.number for one in study.done}), study.design
        yield f'The primary outcome was {study.outcome.name}, "{study.outcome.label}".'
        if design.contrasts:
            names = listed(one.name for one in design.contrasts)
            yield f"The primary contrasts were {names}, at the last wave."
            yield "Comparisons between conditions are exploratory." * bool(design.factors)
        elif design.factors:
            yield "The primary tests compare each two levels of a factor."
        else:
            return
        yield (
            "The replicate was the unit. Each gave one paired difference, and we tested their mean "
            f"with a two-sided {'exact' if n_done <= MOST_EXACT else 'Monte Carlo'} sign-flip "
            "test. We corrected the primary tests by Holm's method @holm1979. Other outcomes are "
            "exploratory."
        )
        if n_done >= FEWEST_TO_REJECT:
            yield (
                "A 95% interval inverts that test, or is Student's if fewer than "
                f"{FEWEST_TO_REJECT} replicates have the outcome."
            )
        else:
            yield f"With fewer than {FEWEST_TO_REJECT} replicates that test cannot reject."
            yield "The 95% intervals are Student's." * (n_done > 1)
        last = max(design.panels[0].post, default=0)
        for row in (row for row in study.checks if row["steps_after"] == last):
            condition = f" ({row['condition']})" * bool(row["condition"])
            yield (
                f"In {row['contrast']}{condition}, the true talk that was aimed at fell in "
                f"{row['n_fell']} and rose in {row['n_rose']} of {row['n_replicates']} replicates."
            )

    def _exclusions(self) -> Iterator[str]:
        waves = self._waves
        if waves.n_failed:
            yield (
                f"Of {waves.n_answers:,} answers, {waves.n_failed:,} were unusable. They were left "
                "out, and not taken as no."
            )
        else:
            yield f"All {waves.n_answers:,} answers were usable." * bool(waves.n_answers)
        most = max(each[-1].summary.fallbacks for each in self._checkpoints.values())
        yield f"In any one run, at most {most:,} decisions fell back on a default." * bool(most)
        if (study := self._study) is None:
            yield "No protocol fixed the analysis beforehand." * (len(self._checkpoints) == 1)
            return
        if any(arm.target or arm.involved for one in study.done for arm in one.arms.values()):
            yield "A contrast leaves out the answers of those whom either arm's treatment names."
        left_out = listed(one.number for one in study.replicates if one.status != "done")
        yield (
            f"These replicates were not finished, and are left out: {left_out}."
            if left_out
            else "No replicate was left out."
        )
        for one in study.done:
            for arm in absent_arms(study.design, one):
                yield f"Replicate {one.number} had no eligible target for the arm {arm}."
        amendments = study.design.record["amendments"]
        for one in amendments:
            yield f"At {one['time']}, {one['key']} was changed from {one['from']} to {one['to']}."
        yield "The protocol was not amended." * (not amendments)


def _system(name: str, givens: Sequence[Fields]) -> str:
    """One sentence, with each value that a setting had in any run."""
    found = registry.lookup_system(name)
    distinct = {repr(one): one for one in givens}.values()
    each = [all_settings(found, one) if found else one for one in distinct]
    settings = {
        key: listed((str(one[key]) for one in each if key in one), "or")
        for key in dict.fromkeys(key for one in each for key in one)
    }
    about = f" ({found.about.rstrip('.')})" if found and found.about.strip() else ""
    values = listed(f"{key} = {value}" for key, value in settings.items())
    return f"The system {name}{about} ran{f' with {values}' * bool(settings)}."
