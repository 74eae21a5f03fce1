"""A methods section, filled in from what the runs and waves recorded."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from netcog.engine.config import Settings
from netcog.minds.settings import SAVED_CHOICES, MindSettings
from netcog.minds.templates import bundled_prompts, prompt_version
from netcog.publishing.latex import escaped
from netcog.publishing.manifest import Manifest, Plan
from netcog.publishing.tidy import Taken
from netcog.store.runfile import Checkpoint, RunFile
from netcog.store.storage import Storage
from netcog.survey.plan import saved_plans
from netcog_analysis.base import markdown
from netcog_analysis.base.output import write_text
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import act_history, minds_of, shock_history, spoken_duration
from netcog_analysis.data.provenance import Provenance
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
_FORMS = {
    "recall": "recall: the respondent listed each person's contacts, from the memories that name "
    "that person",
    "checklist": "a checklist: yes, no or unsure for each name",
    "pairwise": "pair by pair, scored by the probability of yes against no",
}


@dataclass
class Record:
    """What the methods need of the waves. They are too large to keep."""

    waves: list[Provenance] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def note(self, taken: Taken) -> None:
        wave = taken.seen.wave
        self.waves.append(taken.seen.provenance)
        failed = sum(one.is_missing for one in wave.answers)
        self.counts.update(rows=len(wave.answers), failed=failed, sampled=wave.sample is not None)

    def each(self, key: str) -> list[Any]:
        """The different values that the waves have under a key of their provenance."""
        found = {repr(one.record.get(key)): one.record.get(key) for one in self.waves}
        return [value for value in found.values() if value]


class Methods:
    def __init__(
        self, storage: Storage, manifest: Manifest, record: Record, study: Study | None
    ) -> None:
        self._storage, self._manifest, self._record, self._study = storage, manifest, record, study
        self._checkpoints: dict[str, list[Checkpoint]] = {}
        self._towns: set[str] = set()
        self._wave_minds: list[MindSettings] = []
        for member in manifest.members:
            with RunFile.open(storage.folder_of(member.run)) as file:
                self._checkpoints[member.run] = file.checkpoints()
                self._towns.add(f"{file.town.name} ({len(file.town.roster):,} agents)")
                self._wave_minds += [plan.mind for plan, _ in saved_plans(file).values()]
        self._lived = [one for each in self._checkpoints.values() for one in each]
        self.minds = minds_of(record.waves, {one.config.mind.name for one in self._lived})

    def write(self, package: Path) -> None:
        plan = self._manifest.plan
        sections = {
            "Simulation": self._simulation(),
            "Design": self._design(plan) if plan else self._runs(),
            "Survey": self._survey(self._write_prompts(package / "prompts")),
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
        versions = self._record.each("netcog_version") or [self._manifest.netcog_version]
        engines = _listed(one.engine_version for one in self._lived)
        yield (
            f"We simulated generative agents @park2023 with netcog {_listed(versions)} (engine "
            f"{engines}), in {_listed(sorted(self._towns))}. A step is 10 simulated seconds."
        )
        yield self.minds
        yield from _sampling("In the town", (one.mind for one in configs))
        usual = asdict(Settings())
        changed = (
            f"{key} = {value}"
            for config in configs
            for key, value in asdict(config.settings).items()
            if value != usual[key]
        )
        listed = _listed(changed)
        yield (
            f"These settings differed from the defaults in some or all runs: {listed}."
            if listed
            else "The town's settings were the defaults."
        )
        yield f"Memories were embedded with {_listed(one.embedder for one in configs)}."
        if stamps := [stamp for one in configs for stamp in one.plugins]:
            yield f"Plug-ins: {_listed(f'{one} ({one.digest})' for one in stamps)}."

    def _design(self, plan: Plan) -> Iterator[str]:
        protocol, last = plan.record["protocol"], plan.panels[0].post
        seeds = {one.number: one.seed for one in plan.replicates}
        yield (
            f"We planned {len(seeds)} independent replicate{'s' * (len(seeds) > 1)}, with the "
            f"seeds {_listed(one.seed for one in plan.replicates)}."
        )
        if protocol.get("from_runs"):
            yield f"They began from the runs {_listed(protocol['from_runs'])}."
        if "burn_in" not in plan.factors:
            yield f"Each ran for {_length(protocol['burn_in'])}, and was then surveyed."
        if last:
            arms = _listed(arm for arm in plan.treatments if arm)
            yield (
                f"It was then forked into arms that share their random draws ({arms}), which were "
                f"surveyed after {_listed(map(_length, last))}."
            )
        for arm, sentences in plan.treatments.items():
            where = f"the arm {arm}" if arm else "all arms"
            yield from (f"In {where}: {one[0].lower()}{one[1:]}" for one in sentences)
        if any(arm.target for one in plan.replicates for arm in one.arms.values()):
            yield (
                "Targets were chosen from the conversations before the fork. The hub has the "
                "highest degree, the broker the highest betweenness, and the placebo is a random "
                "agent at or below the median degree. The rules for hard cases were "
                f"{_listed(f'{k} = {v}' for k, v in protocol['targets'].items())}."
            )
        for factor, levels in plan.factors.items():
            yield f"We varied {factor} over {_listed(levels)}."

    def _runs(self) -> Iterator[str]:
        for run, checkpoints in self._checkpoints.items():
            seeds = _listed(one.config.seed for one in checkpoints)
            yield f"The run {run} has the seed {seeds}, and lasted {_length(checkpoints[-1].step)}."
            folder = SurveyFolder(self._storage.survey_dir(run))
            yield from shock_history(one for one in folder.shocks if not one.is_removal)
            yield from act_history(folder.acts)
            waves = [f"{wave.id} at step {wave.step}" for wave in folder.all_waves]
            yield f"Its waves were {_listed(waves)}." * bool(waves)

    def _survey(self, lacking: list[str]) -> Iterator[str]:
        record = self._record
        if not record.waves:
            yield "No survey was taken."
            return
        asked = [one for each in record.each("instruments") for one in each]
        names = (ALL_INSTRUMENT_LABELS.get(x["name"], x["name"].partition(":")[0]) for x in asked)
        yield (
            f"We took {len(record.waves):,} survey wave{'s' * (len(record.waves) > 1)} on copies "
            "of the town, so that asking changed nothing. The instruments were "
            f"{_listed(name.lower() for name in names)}."
        )
        yield from dict.fromkeys(
            f'The instrument {x["name"]} asked: "{x["question"]}"' for x in asked if x["question"]
        )
        if any(one["form"] == "tie" for one in asked):
            forms = _listed(_FORMS[one.tie_form] for one in record.waves if one.tie_form)
            yield f"Ties were asked as a cognitive social structure @krackhardt1987, by {forms}."
        options = [one.options for one in record.waves if one.options]
        limits = (
            _listed(one[f"memories_{about}"] for one in options)
            for about in ("per_person", "per_pair", "for_overview")
        )
        yield (
            "A prompt had up to {} memories about a person, {} about a pair and {} about the town, "
        ).format(
            *limits
        ) + f"chosen by the retriever {_listed(record.each('retriever')) or 'standard'}."
        if windows := record.each("window_steps"):
            yield f"Recent talk meant the last {_listed(map(_length, windows))}."
        if controls := record.each("control"):
            yield f"We also took the controls {_listed(controls)}."
        if n_sampled := record.counts["sampled"]:
            yield f"In {n_sampled} waves, respondents and pairs were sampled, and scores weighted."
        yield from _sampling("In the surveys", self._wave_minds)
        yield from dict.fromkeys(
            f"{one.mind} {'passed' if one.reading.passed else 'failed'} a reading check of planted "
            f"questions ({one.reading})."
            for one in record.waves
            if one.reading
        )
        if any(one.model for one in (*self._wave_minds, *(x.config.mind for x in self._lived))):
            yield "The prompts' templates are in the supplement."
            yield f"It lacks these, which have changed since: {_listed(lacking)}." * bool(lacking)

    def _write_prompts(self, folder: Path) -> list[str]:
        """Write the templates that a model was sent. Return those whose text is no longer known."""
        bundled = {name: path.read_text("utf-8") for name, path in bundled_prompts().items()}
        known = [*bundled.items(), *(x for one in self._wave_minds for x in one.overrides.items())]
        by_digest = {sha256(text.encode()).hexdigest(): text for _, text in known}
        used = {
            (name, by_digest.get(digest))
            for wave in self._record.waves
            if wave.record.get("sampling")
            for name, digest in wave.record["prompts"].items()
        }
        for one in (one for one in self._lived if one.config.mind.model):
            is_current = one.prompt_version == prompt_version()
            texts = (bundled if is_current else {}) | one.config.mind.overrides
            used |= {(name, texts.get(name)) for name in bundled if name.startswith("town_")}
        versions = Counter[str]()
        for name, text in sorted((name, text) for name, text in used if text is not None):
            versions[name] += 1
            write_text(
                folder / (f"{versions[name]}-" * (versions[name] > 1) + Path(name).name), text
            )
        return sorted(name for name, text in used if text is None)

    def _analysis(self) -> Iterator[str]:
        yield (
            "The truth came from the event log. Accuracy on ties is the correlation of answers "
            "with the truth @matthews1975, with a respondent's own pairs scored apart. A pair "
            "counted as tied if either order was called tied, and unsure counted as no."
        )
        if (study := self._study) is None:
            yield (
                "Accuracy was tested against 999 relabelled and 999 degree-preserving rewired "
                "networks. Intervals are 95% over respondents, and describe that one town."
            )
            return
        n_done = len({one.number for one in study.done})
        yield f"The primary outcome was {study.outcome.name}: {study.outcome.label.lower()}."
        contrasts = _listed(one.name for one in study.design.contrasts)
        yield f"The primary contrasts were {contrasts}, at the last wave." * bool(contrasts)
        yield (
            "The replicate was the unit. Each gave one paired difference, and we tested their mean "
            f"with a two-sided {'exact' if n_done <= MOST_EXACT else 'Monte Carlo'} sign-flip "
            "test. We corrected the primary tests by Holm's method @holm1979. Other outcomes are "
            "exploratory."
        )
        yield (
            "The 95% intervals invert that test."
            if n_done >= FEWEST_TO_REJECT
            else f"With fewer than {FEWEST_TO_REJECT} replicates that test cannot reject, and the "
            "95% intervals are Student's."
        )

    def _exclusions(self) -> Iterator[str]:
        counts = self._record.counts
        yield (
            f"Of {counts['rows']:,} answers, {counts['failed']:,} were unusable, and were left "
            "out rather than taken as no."
        )
        most = max(each[-1].summary.fallbacks for each in self._checkpoints.values())
        yield f"In a run, at most {most:,} of the agents' decisions fell back on a default." * bool(
            most
        )
        if (study := self._study) is None:
            return
        left_out = [one.number for one in study.replicates if one.status != "done"]
        yield (
            f"These replicates were not finished, and are left out: {_listed(left_out)}."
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


def _sampling(where: str, minds: Iterable[MindSettings]) -> Iterator[str]:
    described = []
    for mind in (one for one in minds if one.model):
        given = [f"{k} {v}" for k in SAVED_CHOICES if (v := getattr(mind, k)) not in (None, {})]
        given += ["the server's own temperature"] * (mind.temperature is None)
        described.append(f"{where}, {mind.name} was used with {_listed(given)}.")
    yield from dict.fromkeys(described)


def _length(steps: int) -> str:
    return f"{steps:,} steps" + f" ({spoken_duration(steps)})" * bool(steps)


def _listed(values: Iterable[object]) -> str:
    *firsts, last = [*dict.fromkeys(map(str, values))] or [""]
    return " and ".join(filter(None, [", ".join(firsts), last]))
