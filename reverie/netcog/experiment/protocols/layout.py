"""From a protocol to its jobs. Everything is checked here, and nothing is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from netcog.engine.config import Config
from netcog.engine.journal import EventKind
from netcog.experiment.execution.jobs import Job, Script, Shock, Survey
from netcog.experiment.protocols.reading import conditions_of
from netcog.experiment.protocols.schema import Protocol, Replicated
from netcog.experiment.targets import ROLES
from netcog.minds.access import Access
from netcog.minds.settings import LOCAL_EMBEDDER, Choices, MindSettings
from netcog.store import eventlog
from netcog.store.choosing import chosen_config
from netcog.store.creation import check_source, fork_run, found_run
from netcog.store.runfile import Lineage, RunFile, encode
from netcog.store.storage import Storage, check_name, user_assets
from netcog.survey.instrument_file import read_instruments
from netcog.survey.instruments import RECENT_TALK
from netcog.survey.plan import WaveRequest, questions_for
from netcog.survey.sizing import SampleRequest, check_size
from netcog.world.bases import load_base
from netcog.world.chance import Key
from netcog.world.generated.folder import generated_town
from netcog.world.names import resolve_name
from netcog.world.town import Town
from netcog_analysis.errors import NetcogError
from netcog_analysis.experiment.design import PERCEIVED_OUTCOMES, Panel

DEFAULT_TOWN = "base_the_ville_n15"
_GENERATED = "generated"
_MOST_RUNS = 10_000


@dataclass(frozen=True)
class Origin:
    """Where a job's first run comes from: a base town, or a step of a run that exists."""

    town: Town
    config: Config
    access: Access
    """Lays the protocol's choices over a config."""
    source: str
    step: int | None = None
    """None for a base town."""
    with_waves: bool = False
    after_shocks: bool = False

    def make(self, storage: Storage, run: str) -> None:
        if self.step is None:
            found_run(storage, run, self.town, self.config, Lineage(self.source), self.access)
        else:
            fork_run(
                storage,
                run,
                self.source,
                self.step,
                self.access,
                with_waves=self.with_waves,
                after_shocks=self.after_shocks,
            )


@dataclass(frozen=True)
class Slot:
    job: Job
    origin: Origin
    number: int = 1
    condition: str = ""
    window: int = 0


@dataclass
class Layout:
    slots: list[Slot] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)

    @property
    def runs(self) -> list[str]:
        return [run for slot in self.slots for run in slot.job.runs]

    @property
    def paid_minds(self) -> list[str]:
        lived = (slot.origin.config.mind for slot in self.slots)
        minds = (*lived, *(survey.mind for survey in self._surveys()))
        return sorted({mind.name for mind in minds if mind.provider == "openai"})

    @property
    def paid_embedders(self) -> list[str]:
        return sorted({slot.origin.config.embedder for slot in self.slots} - {LOCAL_EMBEDDER})

    def inputs(self) -> dict[str, str]:
        """Digests of what the protocol only points to, so that a change in it can be refused."""
        towns = {
            id(slot.origin.town): slot.origin.town
            for slot in self.slots
            if slot.origin.step is None
        }
        minds = [
            *(slot.origin.config.mind for slot in self.slots),
            *(s.mind for s in self._surveys()),
        ]
        parts = {
            "the town": {encode(town).decode() for town in towns.values()},
            "your prompt files": {
                repr(sorted(mind.overrides.items())) for mind in minds if mind.model
            },
            "your instruments": {repr(one.request.own_instruments) for one in self._surveys()},
        }
        return {
            what: sha256(repr(sorted(texts)).encode()).hexdigest() for what, texts in parts.items()
        }

    def _surveys(self) -> Iterator[Survey]:
        scripts = (script for slot in self.slots for script in slot.job.scripts)
        return (one for script in scripts for one in script.actions if isinstance(one, Survey))


def _access_for(protocol: Protocol) -> Access:
    choices = {"mind": protocol.mind, "town": protocol.town_settings, **protocol.model}
    return Access(Choices.model_validate(choices), is_offline=True)


def origin_of(storage: Storage, source: str, protocol: Protocol, made_as: str) -> Origin:
    """Once the run `made_as` exists, a source run is not needed, and may have moved on."""
    access = _access_for(protocol)
    if storage.has_run(made_as):
        with RunFile.open(storage.folder_of(made_as)) as file:
            if (step := file.lineage.parent_step) is not None:
                return Origin(file.town, file.checkpoint(step).config, access, made_as, step)
    parent, step = check_source(storage, source)
    if not storage.has_run(parent):
        config = chosen_config(Config(), access, protocol.seed)
        return Origin(load_base(parent, user_assets()), config, access, parent)
    with RunFile.open(storage.folder_of(parent)) as file:
        step = file.checkpoint().step if step is None else step
        config = chosen_config(file.checkpoint(step).config, access)
        return Origin(file.town, config, access, parent, step)


def request_for(protocol: Protocol, origin: Origin, instruments: list[str]) -> WaveRequest:
    wave = protocol.wave
    request = WaveRequest(
        instruments=instruments,
        respondents=[resolve_name(name, origin.town.roster) for name in wave.respondents],
        switches=wave.switches,
        max_memories=wave.max_memories,
        own_instruments=read_instruments(Path(wave.instrument_file))
        if wave.instrument_file
        else (),
        sample=SampleRequest(wave.sample, wave.sample_respondents, wave.sample_people),
    )
    n_agents, (asked, _) = len(origin.town.roster), questions_for(request, MindSettings())
    is_sampled = request.sample.applies(n_agents)
    check_size(request.sample, is_sampled, n_agents, len(request.respondents), asked)
    return request


def replicated_layout(storage: Storage, name: str, protocol: Replicated, path: Path) -> Layout:
    conditions = conditions_of(protocol, path)
    n_runs = len(conditions) * protocol.n_replicates * (1 + len(protocol.chosen_arms))
    if n_runs > _MOST_RUNS:
        raise NetcogError(
            f"that makes {n_runs:,} runs, and the limit is {_MOST_RUNS:,}. Split the experiment."
        )
    if len({tuple(one.waves_after) for one in conditions.values()}) > 1:
        raise NetcogError("post_waves follows burn_in unless it is given. To sweep that, give it.")
    layout = Layout(panels=_panels(protocol))
    for place, (label, condition) in enumerate(conditions.items(), start=1):
        prefix = f"{name}-c{place}" if label else name
        stems = [f"{prefix}-r{number:02}" for number in range(1, protocol.n_replicates + 1)]
        origins = _origins(storage, condition, [f"{stem}-burn-in" for stem in stems])
        for number, (stem, origin) in enumerate(zip(stems, origins, strict=True), start=1):
            job = _replicate(stem, condition, origin, layout.panels, is_first=number == 1)
            layout.slots.append(Slot(job, origin, number, label, condition.window_steps))
    return layout


def _panels(protocol: Replicated) -> list[Panel]:
    """The first mind's waves are "pre" and "post". A later one's have its name after theirs."""
    endings = ["", *(f"-{re.sub(r'[^a-zA-Z0-9]+', '_', m)}" for m in protocol.survey_minds[1:])]
    if len(set(endings)) < len(endings):
        raise NetcogError("two of survey_minds differ only in punctuation. Remove one.")
    after = protocol.waves_after
    names = {steps: "post" if len(after) == 1 else f"post{steps}" for steps in after}
    return [
        Panel(
            check_name(f"pre{end}", "wave"),
            {k: check_name(v + end, "wave") for k, v in names.items()},
        )
        for end in endings
    ]


def _origins(storage: Storage, protocol: Replicated, roots: list[str]) -> list[Origin]:
    if not protocol.from_runs:
        if protocol.generate:
            town, access = generated_town(_GENERATED, protocol.generate), _access_for(protocol)
            base = Origin(town, chosen_config(Config(), access, protocol.seed), access, _GENERATED)
        else:
            base = origin_of(storage, protocol.town or DEFAULT_TOWN, protocol, roots[0])
        if base.step is not None:
            raise NetcogError(f"'{protocol.town}' is a run, not a base town. List it in from_runs.")
        # The same in every condition, so that conditions differ only by what is swept.
        keys = (Key(protocol.seed, "", "", "replicate", number) for number in range(len(roots)))
        seeds = (key.between(0, 2**40, "seed") for key in keys)
        return [replace(base, config=replace(base.config, seed=seed)) for seed in seeds]
    origins = [
        origin_of(storage, source, protocol, root)
        for source, root in zip(protocol.from_runs, roots, strict=False)
    ]
    _check_independent(storage, dict(zip(protocol.from_runs, origins, strict=False)), len(origins))
    return origins


def _check_independent(storage: Storage, origins: dict[str, Origin], wanted: int) -> None:
    if len(origins) < wanted:
        raise NetcogError("from_runs has a run twice. Each replicate needs a burn-in of its own.")
    seen: dict[object, str] = {}
    for source, origin in origins.items():
        if origin.step is None:
            raise NetcogError(f"'{source}' in from_runs is a base town. Give it as town instead.")
        with RunFile.open(storage.folder_of(origin.source)) as file:
            kinds = (EventKind.ISOLATE, EventKind.RELEASE)
            if eventlog.events(file, *kinds, until=origin.step - 1):
                raise NetcogError(
                    f"'{source}' was shocked before step {origin.step}. Start from the step of its "
                    "first shock, or an earlier one, as in RUN@1800."
                )
            talks = eventlog.conversations(file, until=origin.step)
            opening = talks and (file.family, talks[0].event, talks[0].step, talks[0].speakers)
        for mark in filter(None, ((origin.town.name, origin.config.seed), opening)):
            if (twin := seen.setdefault(mark, source)) != source:
                raise NetcogError(
                    f"'{twin}' and '{source}' share their seed or their past, so they are one "
                    "replicate, not two. Keep one, and add runs that began with other seeds."
                )
    if len({origin.config.mind.name for origin in origins.values()}) > 1:
        raise NetcogError("from_runs were lived by different minds. Say which goes on, with mind.")


def _replicate(
    stem: str, protocol: Replicated, origin: Origin, panels: list[Panel], *, is_first: bool
) -> Job:
    start, window = origin.step or 0, protocol.window_steps
    parting = start + protocol.burn_in_steps
    if window > parting:
        raise NetcogError(
            f"the window of {window} steps is longer than the {parting} before the shock, so the "
            "first wave could not ask the same. Give a shorter window, or a longer burn_in."
        )
    request = request_for(protocol, origin, protocol.instruments)
    # At 10 MB a wave, one replicate's retrieval scores are enough to draw them.
    request = replace(request, switches={"retrieval_log": is_first} | request.switches)
    lived = origin.config.mind
    minds = [replace(lived, name=name) for name in protocol.survey_minds] or [lived]
    request = _checked_request(protocol, request, minds)

    def waves(step: int, after: int | None) -> Iterator[Survey]:
        for panel, mind in zip(panels, minds, strict=True):
            yield Survey(step, panel.pre if after is None else panel.post[after], mind, request)

    root = check_name(f"{stem}-burn-in", "run")
    scripts = [Script(root, start, parting, tuple(waves(parting, None)))]
    later = [wave for after in protocol.waves_after for wave in waves(parting + after, after)]
    for name, arm in protocol.chosen_arms.items():
        target = arm.target
        if target is not None and target not in ROLES:
            target = resolve_name(target, origin.town.roster)
        shocks = [Shock(parting, "isolate", None, arm.initiate_only)] * bool(target and arm.isolate)
        scripts.append(
            Script(
                check_name(f"{stem}-{name}", "run"),
                parting,
                later[-1].step,
                (*shocks, *later),
                parent=root,
                arm=name,
                target=target,
                stream=name if arm.new_stream else "",
                town_settings=arm.town_settings,
            )
        )
    return Job(tuple(scripts), protocol.targets)


def _checked_request(
    protocol: Replicated, request: WaveRequest, minds: list[MindSettings]
) -> WaveRequest:
    for mind in minds:
        asked, _ = questions_for(request, mind)
    needed = PERCEIVED_OUTCOMES[protocol.primary_outcome]
    if needed not in (instrument.name for instrument in asked):
        raise NetcogError(
            f"the primary outcome {protocol.primary_outcome} needs the instrument {needed}. Add it "
            "to instruments, or choose another primary_outcome."
        )
    return replace(request, window=protocol.window_steps if RECENT_TALK in asked else None)
