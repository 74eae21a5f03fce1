"""A protocol's jobs, and where each starts. Laying them out checks all, and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from netcog.core.codec import encode
from netcog.core.registry import Kind, Stamp
from netcog.engine.acts import Announce, act_of, extensions_of
from netcog.engine.config import Config
from netcog.engine.journal import ACTS
from netcog.experiment.execution.jobs import Job
from netcog.experiment.execution.scripts import Survey, Task, TimedAct
from netcog.experiment.protocols.reading import Condition
from netcog.experiment.protocols.schema import Protocol
from netcog.minds.factory import MindFactory
from netcog.minds.settings import LOCAL_EMBEDDER, Choices, MindSettings
from netcog.store import eventlog
from netcog.store.config_changes import (
    changed_config,
    chosen_config,
    settings_over,
    stamps_of,
)
from netcog.store.creation import base_of, check_source
from netcog.store.forks import fork_run
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage, RunFile
from netcog.store.storage import Storage
from netcog.survey.instrument_file import read_instruments
from netcog.survey.request import WaveRequest, questions_for
from netcog.survey.sizing import SampleRequest, check_size
from netcog.town.text.names import resolve_name
from netcog.town.town import Town
from netcog_analysis.experiment.design import Panel


@dataclass(frozen=True)
class Origin:
    """Where a job's first run comes from: a base town, or a step of a run that exists."""

    town: Town
    config: Config
    factory: MindFactory
    """Lays the protocol's choices over a config."""
    source: str
    step: int | None = None
    """None for a base town."""
    with_waves: bool = False
    after_shocks: bool = False

    def make(self, storage: Storage, run: str) -> None:
        if self.step is None:
            found_run(storage, run, self.town, self.config, Lineage(self.source), self.factory)
        else:
            fork_run(
                storage,
                run,
                self.source,
                self.step,
                self.factory,
                with_waves=self.with_waves,
                after_shocks=self.after_shocks,
            )


@dataclass(frozen=True)
class Surveyed:
    """One condition, as a job surveys it. Several may share the job's runs."""

    condition: Condition
    wave_ending: str


@dataclass(frozen=True)
class Slot:
    job: Job
    origin: Origin
    number: int = 1
    surveyed: Sequence[Surveyed] = ()


@dataclass
class Layout:
    slots: list[Slot] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    factors: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def runs(self) -> list[str]:
        return [run for slot in self.slots for run in slot.job.runs]

    @property
    def paid_minds(self) -> list[str]:
        return sorted({mind.name for mind in self._paid_minds()})

    @property
    def narrator(self) -> MindSettings | None:
        """The mind that writes a what-if summary: the town's if it is paid, or else a survey's."""
        return next(self._paid_minds(), None)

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
            "the scenario's policy": {
                repr(one.act.policy) + "".join(map(repr, one.act.policy.levers))
                for one in self._actions()
                if isinstance(one, TimedAct) and isinstance(one.act, Announce)
            },
            "your instruments": {repr(one.request.own_instruments) for one in self._surveys()},
        }
        return {
            what: sha256(repr(sorted(texts)).encode()).hexdigest() for what, texts in parts.items()
        }

    def plugins(self) -> list[Stamp]:
        """The plug-ins that the runs depend on. An outcome only reads them, so it may change."""
        used: list[tuple[Kind, str]] = []
        for slot in self.slots:
            config = slot.origin.config
            used += config.extensions_needed()
            for script in slot.job.scripts:
                settings = settings_over(config.settings, script.town_settings)
                used += replace(config, settings=settings).extensions_needed()
                used += (needed for one in script.acts for needed in extensions_of(one.act))
        used += (("mind", name) for survey in self._surveys() for name in survey.mind.plugins)
        return stamps_of(dict.fromkeys(used))

    def _paid_minds(self) -> Iterator[MindSettings]:
        lived = (slot.origin.config.mind for slot in self.slots)
        minds = (*lived, *(survey.mind for survey in self._surveys()))
        return (mind.base for mind in minds if mind.provider == "openai")

    def _actions(self) -> Iterator[Task]:
        return (one for slot in self.slots for script in slot.job.scripts for one in script.actions)

    def _surveys(self) -> Iterator[Survey]:
        return (one for one in self._actions() if isinstance(one, Survey))


def factory_for(protocol: Protocol) -> MindFactory:
    choices = {"mind": protocol.mind, "town": protocol.town_settings, **protocol.model}
    return MindFactory(Choices.model_validate(choices), is_offline=True)


def origin_of(storage: Storage, source: str, protocol: Protocol, made_as: str) -> Origin:
    """Where a job's first run starts. Once `made_as` exists, its source run is no longer read."""
    factory = factory_for(protocol)
    if storage.has_run(made_as):
        with RunFile.open(storage.folder_of(made_as)) as file:
            if (step := file.lineage.parent_step) is not None:
                return Origin(file.town, file.checkpoint(step).config, factory, made_as, step)
    parent, step = check_source(storage, source)
    if not storage.has_run(parent):
        town, config = base_of(parent, chosen_config(Config(), factory, protocol.seed))
        return Origin(town, config, factory, parent)
    with RunFile.open(storage.folder_of(parent)) as file:
        step = file.checkpoint().step if step is None else step
        config = changed_config(file.checkpoint(step).config, factory)
        return Origin(file.town, config, factory, parent, step)


def request_for(protocol: Protocol, origin: Origin, instruments: list[str]) -> WaveRequest:
    wave = protocol.wave
    request = WaveRequest(
        instruments=instruments,
        respondents=[resolve_name(name, origin.town.roster) for name in wave.respondents],
        switches=wave.switches,
        tie_form=wave.tie_form,
        max_memories=wave.max_memories,
        retriever=wave.retriever,
        own_instruments=read_instruments(Path(wave.instrument_file))
        if wave.instrument_file
        else (),
        sample=SampleRequest(wave.sample, wave.sample_respondents, wave.sample_people),
    )
    n_agents, (asked, _) = len(origin.town.roster), questions_for(request, MindSettings())
    is_sampled = request.sample.applies(n_agents)
    check_size(request.sample, is_sampled, n_agents, len(request.respondents), asked)
    return request


def past_of(storage: Storage, origin: Origin, made_as: str) -> list[TimedAct]:
    """What was done to a job's first run before it was forked."""
    if origin.step is None:
        return []
    with RunFile.open(storage.folder_of(origin.source)) as file:
        until = origin.step if origin.after_shocks else origin.step - 1
        return [
            TimedAct(event.step, act_of(event.kind, event.agent, event.data))
            for event in eventlog.events(file, *ACTS, until=until)
            if origin.source != made_as or event.id <= file.lineage.parent_event
        ]
