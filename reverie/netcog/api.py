"""The Python interface. What is offered here is kept in every later release."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, cast

from netcog import ext
from netcog.acts import applying, shocks
from netcog.acts.arguments import USUAL_MINUTES, ActReader
from netcog.core import registry
from netcog.core.loading import load_plugins
from netcog.engine.acts import Act, Gather, Tell, with_names
from netcog.engine.journal import ACTS
from netcog.minds.factory import MindFactory
from netcog.minds.settings import read_choices
from netcog.store import creation, eventlog, spread
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.survey.controls import plan_controls
from netcog.survey.interview import interviewing
from netcog.survey.options import SWITCHES
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog.survey.sizing import SampleRequest
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.output import unguard_cell
from netcog_analysis.base.vocabulary import INTERACTION_TIE, RULES

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

StrPath = str | os.PathLike[str]
Settings = StrPath | Mapping[str, Any]
"""A settings file, or its keys and values."""
Plugins = StrPath | Iterable[object]
"""Files, modules' names, or objects that are marked through `netcog.ext`."""
AnyMind = str | Callable[..., object]


class Run:
    """A run in storage. Get one from `start_run` or `open_run`.

    Every method leaves the run saved. `step` and `shock` take the writer's lock, which is held
    until `close`, or the end of a `with` block.
    """

    def __init__(
        self,
        name: str,
        *,
        storage: StrPath | None = None,
        settings: Settings | None = None,
        plugins: Plugins = (),
    ) -> None:
        _load(plugins)
        self._name, self._storage = name, Storage.at(storage)
        self._factory = _factory_for(settings)
        self._live: LiveRun | None = None
        self.status()  # An unknown or unreadable run fails here rather than at first use.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self._name

    @property
    def survey_dir(self) -> Path:
        """The folder to give to `netcog_analysis`."""
        return self._storage.survey_dir(self._name)

    def status(self) -> dict[str, Any]:
        """The same keys as `netcog status --json`."""
        return status_of(self._storage, self._name)

    def step(self, steps: int = 1) -> None:
        """Take steps of 10 simulated seconds."""
        self._writer().advance(steps)

    def survey(
        self,
        wave: str,
        *,
        at: int | None = None,
        mind: AnyMind | None = None,
        instruments: Sequence[str] = (),
        instrument_file: StrPath | None = None,
        respondents: Sequence[str] = (),
        retry_failed: bool = False,
        window: int | None = None,
        max_memories: int | None = None,
        sample: bool | None = None,
        sample_respondents: int | None = None,
        sample_people: int | None = None,
        cover: Sequence[str] = (),
        statements: Mapping[str, str] | None = None,
        tie_form: str | None = None,
        retriever: str | Callable[..., Any] | None = None,
        **switches: bool,
    ) -> Path:
        """Take a wave, now or of the earlier step `at`. Returns its CSV file.

        Past 30 agents it is a sample, unless `sample` is False. `statements`, by label, are foils
        for the instrument `news`.

        `tie_form` is "recall", "checklist" or "pairwise". The switches are `roster`,
        `reading_check`, `pairwise`, `biography`, `times`, `conversations`, `memories`,
        `all_relevant`, `renamed`, `paraphrase`, `diagnostics` and `retrieval_log`.
        """
        if unknown := switches.keys() - set(SWITCHES):
            raise TypeError(f"survey() got an unexpected keyword argument '{min(unknown)}'")
        file = None if instrument_file is None else Path(instrument_file)
        request = WaveRequest(
            at=at,
            instruments=_several(instruments),
            instrument_file=file,
            respondents=_several(respondents),
            switches=switches,
            tie_form=tie_form,
            retry_failed=retry_failed,
            window=window,
            max_memories=max_memories,
            retriever=_named("retriever", retriever),
            statements=statements or {},
            sample=SampleRequest(sample, sample_respondents, sample_people, _several(cover)),
        )
        mind = _named("mind", mind)
        # Prices in the settings are for the run's own model, or for this one if it has none.
        usual = self._factory.choices.mind or self.status()["mind"]
        usual = mind if mind and usual == RULES else usual
        with self._factory.with_mind(mind, usual) as factory:
            return survey_run(self._storage, self._name, wave, request, factory).path

    def controls(self, wave: str, names: Sequence[str] = ()) -> list[str]:
        """Take a finished wave again under the named controls, or all. Returns the waves' names."""
        planned = plan_controls(self._storage, self._name, wave, _several(names), self._factory)
        for plan in filter(None, planned.values()):
            survey_run(self._storage, self._name, plan.wave, plan, self._factory)
        return list(planned)

    def ask(self, agent: str, question: str, *, at: int | None = None) -> str:
        """Interview an agent, who will not remember it."""
        _check_texts(agent=agent, question=question)
        with interviewing(self._storage, self._name, agent, self._factory, at=at) as interviewer:
            return interviewer.ask(question).text

    def shock(
        self,
        kind: str,
        target: str | None = None,
        *,
        initiate_only: bool = False,
        force: bool = False,
    ) -> dict[str, Any]:
        """`isolate-hub`, `isolate-broker`, `isolate`, `release`, `remove`, `close` or `reopen`.

        `target` is an agent, or a place for the last two. Returns a record of what was done.
        """
        _check_texts(kind=kind, target="" if target is None else target)
        return shocks.shock(self._writer(), kind, target, initiate_only=initiate_only, force=force)

    def tell(self, text: str, to: Sequence[str] | None = None, *, label: str = "") -> str:
        """Plant news in the named agents or groups, or else in everyone. Returns its label."""
        everyone = self._writer().file.town.roster
        told: Tell = self._do(
            "tell", to=_several(everyone if to is None else to), text=text, label=label
        )
        return told.label

    def gather(
        self,
        host: str,
        what: str,
        *,
        place: str,
        time: str,
        minutes: int = USUAL_MINUTES,
        label: str = "",
    ) -> str:
        """Have an agent hold a gathering, at a time such as "day 2 17:00". Returns its label."""
        given = {"place": place, "time": time, "minutes": minutes, "label": label}
        planned: Gather = self._do("gather", host=host, what=what, **given)
        return planned.label

    def announce(self, scenario: StrPath, to: Sequence[str] | None = None) -> None:
        """Announce a scenario file's policy to the named agents or groups, or else to everyone."""
        self._do(
            "announce", scenario=Path(scenario), **({} if to is None else {"to": _several(to)})
        )

    def act(self, act: str | Act, /, **arguments: object) -> str:
        """Do any act: one that you have made, or a kind with its arguments. Says what was done."""
        if not isinstance(act, Act):
            return str(self._do(act, **arguments))
        if arguments or not registry.registered_as(type(act)):
            raise NetcogError("Give an act that is marked with @ext.act, and nothing beside it.")
        run = self._writer()
        named = with_names(act, ActReader(run.file.town, run.world.now).person)
        return str(applying.apply(run, named).act)

    def acts(self) -> list[dict[str, Any]]:
        """The acts done so far, oldest first: each one's `step`, `kind`, `agent` and `data`."""
        with self._file_at(None) as (file, step):
            return [
                {"step": one.step, "kind": str(one.data.get("act", one.kind)), "agent": one.agent}
                | {"data": one.data.get("arguments", one.data)}
                for one in eventlog.events(file, *ACTS, until=step)
            ]

    def news(self, *, at: int | None = None) -> list[dict[str, Any]]:
        """How far each story has spread, as under `stories` in `netcog news --json`."""
        with self._file_at(at) as (file, step):
            return list(map(spread.as_data, spread.stories(file, step).values()))

    def true_network(self, *, at: int | None = None, since: int = 0) -> "nx.Graph[str]":
        """Who has talked after the step `since`. A tie's weight counts the conversations."""
        from netcog_analysis.base.network import tie_graph

        with self._file_at(at) as (file, step):
            talks = (talk for talk in eventlog.conversations(file, step) if talk.step > since)
            return tie_graph(file.town.roster, eventlog.count_by_pair(talks))

    def perceived_networks(
        self, wave: str, instrument: str = INTERACTION_TIE
    ) -> "dict[str, nx.Graph[str]]":
        """By respondent, the ties that they reported in a wave."""
        from netcog_analysis.data.folder import SurveyFolder
        from netcog_analysis.measures.wave_data import WaveData

        if wave not in (waves := self.status()["waves"]):
            raise NetcogError(f"'{self._name}' has no wave '{wave}'.{did_you_mean(wave, waves)}")
        folder = SurveyFolder(self.survey_dir)
        return WaveData(folder, folder.wave(wave)).perceived_networks(instrument)

    def close(self) -> None:
        if self._live is not None:
            self._live.close()
            self._live = None
        self._factory.close()

    def _do(self, kind: str, /, **given: object) -> Any:
        run = self._writer()
        return applying.apply(run, ActReader(run.file.town, run.world.now).act(kind, given)).act

    @contextmanager
    def _file_at(self, at: int | None) -> Iterator[tuple[RunFile, int]]:
        with RunFile.open(self._storage.folder_of(self._name)) as file:
            step = file.checkpoint().step if at is None else at
            eventlog.check_reached(file, step)
            yield file, step

    def _writer(self) -> LiveRun:
        if self._live is None:
            self._live = LiveRun(self._storage, self._name, factory=self._factory)
        return self._live


def start_run(
    name: str,
    source: str,
    *,
    seed: int | None = None,
    mind: AnyMind | None = None,
    storage: StrPath | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
) -> Run:
    """A new run from a base town, a model, another run, or `"RUN@STEP"`."""
    _load(plugins)
    factory = _factory_for(settings, _named("mind", mind))
    creation.start_run(Storage.at(storage), name, source, seed=seed, factory=factory)
    run = Run(name, storage=storage)
    run._factory = factory
    return run


def open_run(
    name: str,
    *,
    storage: StrPath | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
) -> Run:
    return Run(name, storage=storage, settings=settings, plugins=plugins)


def run_experiment(
    protocol: StrPath | Mapping[str, Any],
    *,
    name: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    storage: StrPath | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
) -> "dict[str, pd.DataFrame]":
    """Run a protocol, or finish what is missing of it, and return its tables by name.

    `protocol` is a file, a bundled name, or a file's keys and values. The report and the tables
    are also written to the folder `name` in the storage.
    """
    import pandas as pd

    from netcog.experiment import coordinator, preparing
    from netcog.experiment.execution.local import usable_cores
    from netcog.experiment.protocols.reading import read_source, source_of

    _load(plugins)
    if isinstance(protocol, Mapping):
        _load(protocol.get("plugins", ()))
        source = source_of(Path("experiment"), _named("", {**protocol, "plugins": []}))
    else:
        source = read_source(os.fspath(protocol))
    choices = _factory_for(settings).choices
    experiment = preparing.prepare(Storage.at(storage), name or source.path.stem, source, choices)
    summary = coordinator.run_experiment(
        experiment, jobs=jobs or usable_cores(), scheduler=scheduler
    )
    for job, problem in (summary.failed | summary.unfinished).items():
        raise NetcogError(f"{job} is not finished, and the same call goes on with it. {problem}")
    return {
        path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""]).map(
            lambda cell: unguard_cell(cell) if isinstance(cell, str) else cell
        )
        for path in sorted(summary.folder.glob("*.csv"))
    }


def _load(plugins: Plugins) -> None:
    """Load files and modules. An object that `netcog.ext` marked is registered already."""
    for one in [plugins] if isinstance(plugins, str | os.PathLike) else plugins:
        if isinstance(one, str | os.PathLike):
            load_plugins([one])
        elif not (isinstance(one, ModuleType) or registry.registered_as(one)):
            raise NetcogError(f"{one!r:.60} is no plug-in. Mark it, as with @ext.mind.")
    registry.stamp_again()


def _named(key: str, value: Any) -> Any:
    """Replace each function by its name. An unmarked one is registered as its key's kind."""
    if isinstance(value, Mapping):
        return {inner: _named(str(inner), one) for inner, one in value.items()}
    if isinstance(value, list | tuple):
        return [_named(key, one) for one in value]
    if not callable(value):
        return value
    if not registry.registered_as(value):
        marks = {
            "mind": ext.mind,
            "survey_minds": ext.mind,
            "retriever": ext.retriever,
            "primary_outcome": ext.outcome,
        }
        if (mark := marks.get(key.rpartition(".")[2])) is None:
            raise NetcogError(f"'{key}' does not take a function.")
        mark(value)  # type: ignore[operator]
    return cast(registry.Extension, registry.registered_as(value)).name


def _several(names: Sequence[str] | None) -> Sequence[str]:
    if names is None:
        return ()
    several = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in several:
        _check_texts(name=name)
    return several


def _check_texts(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise NetcogError(f"Give the {name} as a string, not as {value!r}.")


def _factory_for(settings: Settings | None, mind: str | None = None) -> MindFactory:
    if settings is None or isinstance(settings, Mapping):
        given = _named("", settings or {}) | ({"mind": mind} if mind else {})
        return MindFactory(read_choices(None, given))
    return MindFactory(read_choices(Path(settings), {"mind": mind}))
