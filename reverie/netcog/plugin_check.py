"""Trying a plug-in against the invariants, in a throwaway town with the `rules` mind."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from inspect import getsource
from pathlib import Path
from sys import modules
from tempfile import TemporaryDirectory
from typing import Any, cast, get_args

from netcog.acts import applying
from netcog.acts.arguments import ActReader, syntax_of
from netcog.checks.replay import replay_run
from netcog.core import registry
from netcog.core.loading import Shipment
from netcog.core.registry import Extension, Kind
from netcog.engine.acts import Act, People, Person, Place
from netcog.experiment.execution.local import process_pool
from netcog.minds.factory import MindFactory
from netcog.minds.settings import Choices
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.storage import Storage
from netcog.survey.plan import saved_plans
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog.town.map.tiles import building_of
from netcog_analysis.base.errors import NetcogError

_TOWN, _STEPS = "base_the_ville_n8", 1080
_ACT_AT, _PAUSE_AT, _FORK_AT = 200, 545, 400
"""Neither of the last two is on the hour, where a run has a checkpoint anyway."""
_BUSY_FEED = {"feed.looks_per_day": 60}

_USE_CHANCE = "Draw from town.chance(), question.key or search.chance, which follow the run's seed."
_USE_TOWN_TIME = "Use the simulated time: town.now, question.now or search.chance.step."
_UNREPEATABLE = {
    **dict.fromkeys(("random.", "numpy.random.", "secrets.", "uuid.", "os.urandom"), _USE_CHANCE),
    **dict.fromkeys(("time.time", "time.monotonic", "time.perf_counter"), _USE_TOWN_TIME),
    **dict.fromkeys(("time.localtime", "datetime.date.today"), _USE_TOWN_TIME),
    **{f"datetime.datetime.{name}": _USE_TOWN_TIME for name in ("now", "utcnow", "today")},
}
_FINE_IF_SEEDED = ("random.Random", "numpy.random.default_rng", "numpy.random.RandomState")
_KEEPS_STATE = (
    "Something outlives a call without being saved, such as a global variable or a changed "
    "argument. Only a system's fields are saved."
)
_DEPENDS_ON_THE_PROCESS = (
    "The order of a set, hash() and id() differ from one process to the next. Sort sets before "
    "you use their order."
)


@dataclass(frozen=True)
class Verdict:
    plugin: str
    check: str
    passed: bool
    advice: str = ""


@dataclass(frozen=True)
class _Trial:
    kind: Kind
    name: str
    act_words: Sequence[str]

    def result(self, *, pause: str = "", is_plain: bool = False) -> object:
        """The run's hash and its wave's digest, or an outcome. `pause` is what interrupts it."""
        with TemporaryDirectory(prefix="netcog-") as folder:
            storage, name = Storage(Path(folder)), "trial"
            self._begin(
                storage, name, None if is_plain else self.kind, _PAUSE_AT if pause else _STEPS
            )
            if pause == "survey":
                survey_run(storage, name, "midway")
            if pause == "fork":
                start_run(storage, name := "fork", f"trial@{_FORK_AT}")
            if pause != "restart":
                return self.finish(storage, name)
            with process_pool(1) as pool:
                found = pool.submit(_finish, Shipment.of(self), storage, name).result()
            replay_run(storage, name)
            return found

    def _begin(self, storage: Storage, name: str, kind: Kind | None, steps: int) -> None:
        settings: dict[Kind | None, Any] = {
            "retriever": {"retriever": self.name},
            "system": {self.name: True},
            "ranking": {**_BUSY_FEED, "feed.ranking": self.name},
        }
        # An act may work on a system, so each system of its file is running.
        beside: dict[str, Any] = dict.fromkeys(self._systems_beside() * (self.kind == "act"), True)
        beside |= _BUSY_FEED if self.kind == "ranking" else {}
        choices = Choices(
            mind=self.name if kind == "mind" else None, town=settings.get(kind, beside)
        )
        start_run(
            storage, name, self.name if kind == "model" else _TOWN, factory=MindFactory(choices)
        )
        with LiveRun(storage, name) as run:
            run.advance(_ACT_AT)
            if kind == "act":
                applying.apply(run, self._act(ActReader(run.file.town, run.world.now)))
            run.advance(steps - _ACT_AT)

    def finish(self, storage: Storage, name: str) -> object:
        with LiveRun(storage, name) as run:
            run.advance(_STEPS - run.world.state.step)
            survey_run(storage, name, "end", self._request())
            found = (run.world.state_hash(), saved_plans(run.file)["end"][1])
        return self._outcome(storage.survey_dir(name)) if self.kind == "outcome" else found

    def _systems_beside(self) -> list[str]:
        module = registry.find(self.kind, self.name).target.__module__
        systems = registry.of_kind("system").values()
        return [one.name for one in systems if one.target.__module__ == module]

    def _request(self) -> WaveRequest:
        needs = registry.find(self.kind, self.name).options.get("needs")
        return WaveRequest(
            instruments=["all", needs] if needs else (), switches={"diagnostics": False}
        )

    def _outcome(self, survey_dir: Path) -> float | None:
        from netcog.experiment.outcomes import value_of
        from netcog_analysis.data.folder import SurveyFolder
        from netcog_analysis.measures.wave_data import WaveData

        wave = WaveData(folder := SurveyFolder(survey_dir), folder.wave("end"))
        return value_of(registry.find("outcome", self.name), wave, wave.people[0])

    def _act(self, reader: ActReader) -> Act:
        """With the user's arguments, or else with any that have the right types."""
        if self.act_words[:1] == [self.name]:
            return reader.from_words(self.act_words)
        people, places = iter(reader.town.roster), reader.town.map.places
        samples: dict[object, Callable[[], object]] = {
            Person: lambda: next(people),
            People: lambda: [next(people), next(people)],
            Place: lambda: next(building_of(one) for one in places if not places[one].residential),
            datetime: lambda: f"{reader.now + timedelta(hours=1):%H:%M}",
            str: lambda: "The bridge will be closed all summer",
            bool: lambda: True,
        }
        given = {
            name: samples[one.annotation]()
            if one.annotation in samples
            else [*get_args(one.annotation), 1][0]
            for name, one in syntax_of(self.name).parameters.items()
            if one.default is one.empty
        }
        return reader.act(self.name, given)


def check_plugins(extensions: Sequence[Extension], act_words: Sequence[str]) -> Iterator[Verdict]:
    for module in dict.fromkeys(one.target.__module__ for one in extensions):
        file = Path(modules[module].__file__ or module).name
        calls = list(_unrepeatable_calls(getsource(modules[module])))
        yield Verdict(file, "uses no other randomness and no clock", not calls, "\n".join(calls))
    with process_pool(1) as pool:
        trials = [_Trial(one.kind, one.name, list(act_words)) for one in extensions]
        elsewhere = [pool.submit(_result_of, Shipment.of(trial)) for trial in trials]
        for trial, future in zip(trials, elsewhere, strict=True):
            yield from _verdicts_on(trial, future.result)


def _result_of(trial: Shipment) -> object:
    return cast(_Trial, trial.open()).result()


def _finish(trial: Shipment, storage: Storage, name: str) -> object:
    return cast(_Trial, trial.open()).finish(storage, name)


def _verdicts_on(trial: _Trial, elsewhere: Callable[[], object]) -> Iterator[Verdict]:
    plugin = f"{trial.kind} {trial.name}"
    try:
        first = trial.result()
    except NetcogError as error:
        hint = f"\nTo choose its arguments: --act '{trial.name} ...'" * (trial.kind == "act")
        yield Verdict(plugin, "runs", False, f"{error}{hint}")
        return
    idle = {"outcome": None, "model": ""}.get(trial.kind, False)
    is_idle = first == (trial.result(is_plain=True) if idle is False else idle)
    note = "It changed nothing in this trial, so the checks below show little."
    yield Verdict(plugin, "runs", True, note * is_idle)
    repeats: list[tuple[str, Callable[[], object], str]] = [
        ("twice", trial.result, _KEEPS_STATE),
        ("in another process", elsewhere, _DEPENDS_ON_THE_PROCESS),
        (
            "across a save, a restart and a replay",
            lambda: trial.result(pause="restart"),
            _KEEPS_STATE,
        ),
        ("across a fork", lambda: trial.result(pause="fork"), _KEEPS_STATE),
        ("across a survey", lambda: trial.result(pause="survey"), _KEEPS_STATE),
    ]
    for when, repeat, advice in repeats:
        try:
            is_same = repeat() == first
        except NetcogError as error:
            is_same, advice = False, f"{error}\n{advice}"
        yield Verdict(plugin, f"gives the same result {when}", is_same, advice * (not is_same))
        if not is_same:
            return  # The later ones would fail for the same reason.


def _unrepeatable_calls(source: str) -> Iterator[str]:
    """These are read from the source, since a trial of seconds need not show a clock's effect."""
    nodes = list(ast.walk(ast.parse(source)))
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {one.asname or one.name: package + one.name for one in node.names}
    for call in sorted((n for n in nodes if isinstance(n, ast.Call)), key=lambda n: n.lineno):
        first, dot, rest = (typed := ast.unparse(call.func)).partition(".")
        name = f"{imported.get(first, '?')}{dot}{rest}"
        is_seeded = name.startswith(_FINE_IF_SEEDED) and (
            name not in _FINE_IF_SEEDED or call.args or call.keywords
        )
        for start, advice in _UNREPEATABLE.items():
            if name.startswith(start) and not is_seeded:
                yield f"Line {call.lineno} calls {typed}(). {advice}"
