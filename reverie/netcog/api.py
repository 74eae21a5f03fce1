"""The Python interface. What is offered here is kept in every later release."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from netcog.experiment import acts, shocks
from netcog.minds.access import Access
from netcog.minds.settings import RULES, read_choices
from netcog.scenario.schema import read_scenario
from netcog.store import creation
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.survey.controls import plan_controls
from netcog.survey.interview import interviewing
from netcog.survey.options import SWITCHES
from netcog.survey.plan import WaveRequest
from netcog.survey.runner import survey_run
from netcog.survey.sizing import SampleRequest
from netcog_analysis.errors import NetcogError

StrPath = str | os.PathLike[str]
Settings = StrPath | Mapping[str, Any]
"""A settings file, or its keys and values."""


class Run:
    """A run in storage. Get one from `start_run` or `open_run`.

    Every method leaves the run saved. `step` and `shock` take the writer's lock, which is held
    until `close`, or the end of a `with` block.
    """

    def __init__(
        self, name: str, *, storage: StrPath | None = None, settings: Settings | None = None
    ) -> None:
        self._name, self._storage = name, Storage.at(storage)
        self._access = _access_for(settings)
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
        mind: str | None = None,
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
            statements=statements or {},
            sample=SampleRequest(sample, sample_respondents, sample_people, _several(cover)),
        )
        # Prices in the settings are for the run's own model, or for this one if it has none.
        usual = self._access.choices.mind or self.status()["mind"]
        usual = mind if mind and usual == RULES else usual
        with self._access.with_mind(mind, usual) as access:
            return survey_run(self._storage, self._name, wave, request, access).path

    def controls(self, wave: str, names: Sequence[str] = ()) -> list[str]:
        """Take a finished wave again under the named controls, or all. Returns the waves' names."""
        planned = plan_controls(self._storage, self._name, wave, _several(names), self._access)
        for plan in filter(None, planned.values()):
            survey_run(self._storage, self._name, plan.wave, plan, self._access)
        return list(planned)

    def ask(self, agent: str, question: str, *, at: int | None = None) -> str:
        """Interview an agent, who will not remember it."""
        _check_texts(agent=agent, question=question)
        with interviewing(self._storage, self._name, agent, self._access, at=at) as interviewer:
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
        _check_texts(text=text, label=label)
        run = self._writer()
        told = acts.apply(run, acts.telling(run.file.town, text, to and _several(to), label))
        return told.label

    def gather(
        self,
        host: str,
        what: str,
        *,
        place: str,
        time: str,
        minutes: int = acts.USUAL_MINUTES,
        label: str = "",
    ) -> str:
        """Have an agent hold a gathering, at a time such as "day 2 17:00". Returns its label."""
        _check_texts(host=host, what=what, place=place, time=time, label=label)
        run = self._writer()
        town, now = run.file.town, run.world.now
        act = acts.gathering(
            town, now, host, what, place=place, time=time, length=minutes, label=label
        )
        return acts.apply(run, act).label

    def announce(self, scenario: StrPath, to: Sequence[str] | None = None) -> None:
        """Announce a scenario file's policy to the named agents or groups, or else to everyone."""
        run, read = self._writer(), read_scenario(Path(scenario))
        told = to and _several(to)
        acts.apply(run, acts.announcement(run.file.town, read.policy, told, read.notes))

    def close(self) -> None:
        if self._live is not None:
            self._live.close()
            self._live = None
        self._access.close()

    def _writer(self) -> LiveRun:
        if self._live is None:
            self._live = LiveRun(self._storage, self._name, access=self._access)
        return self._live


def start_run(
    name: str,
    source: str,
    *,
    seed: int | None = None,
    mind: str | None = None,
    storage: StrPath | None = None,
    settings: Settings | None = None,
) -> Run:
    """A new run from a base town, from another run, or from `"RUN@STEP"`."""
    access = _access_for(settings, mind)
    creation.start_run(Storage.at(storage), name, source, seed=seed, access=access)
    run = Run(name, storage=storage)
    run._access = access
    return run


def open_run(name: str, *, storage: StrPath | None = None, settings: Settings | None = None) -> Run:
    return Run(name, storage=storage, settings=settings)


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


def _access_for(settings: Settings | None, mind: str | None = None) -> Access:
    if settings is None or isinstance(settings, Mapping):
        return Access(read_choices(None, {**(settings or {}), **({"mind": mind} if mind else {})}))
    return Access(read_choices(Path(settings), {"mind": mind}))
