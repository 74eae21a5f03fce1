"""A job: related runs, each with what is to be done to it. Doing one again does what is missing.

Progress is read from the runs themselves, so there is no other state to fall out of step.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from netcog.engine.journal import EventKind
from netcog.experiment import shocks
from netcog.experiment.protocols.schema import BROKER, HUB, TargetRule
from netcog.experiment.targets import Targets, targets_at
from netcog.minds.access import Access
from netcog.minds.settings import Choices, MindSettings
from netcog.store import eventlog
from netcog.store.creation import fork_run
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import wave_steps
from netcog.survey.plan import WaveRequest, plan_wave
from netcog.survey.runner import survey_run
from netcog_analysis.errors import NetcogError

Report = Callable[[str, float], None]
"""Takes what is being done, and the share of the job that is done. It may raise, to stop it."""

_CRITERIA: dict[str, shocks.Criterion] = {HUB: "degree", BROKER: "betweenness"}


@dataclass(frozen=True)
class Survey:
    step: int
    wave: str
    mind: MindSettings
    request: WaveRequest


@dataclass(frozen=True)
class Shock:
    step: int
    kind: str
    """One of `shocks.SHOCKS`. Without a name, "isolate" means the script's target."""
    name: str | None = None
    initiate_only: bool = False


@dataclass(frozen=True)
class Script:
    run: str
    start: int
    end: int
    actions: tuple[Survey | Shock, ...]
    parent: str | None = None
    """None for a job's first run, which is there before the job begins."""
    after_shocks: bool = False
    """Whether it has the shocks that its parent was given at the very step of the fork."""
    arm: str = ""
    target: str | None = None
    """A role or a name. If the rule fills the role with nobody, the run is not made."""
    stream: str = ""
    town_settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    scripts: tuple[Script, ...]
    rule: TargetRule | None = None

    @property
    def root(self) -> Script:
        return self.scripts[0]

    @property
    def runs(self) -> list[str]:
        return [script.run for script in self.scripts]

    def targets(self, storage: Storage) -> Targets:
        """Known once the first run has reached its end."""
        if self.rule is None:
            return Targets()
        with RunFile.open(storage.folder_of(self.root.run)) as file:
            return targets_at(file, self.root.end, self.rule)


class SettledAccess(Access):
    """Minds exactly as the protocol settled them, whatever files this machine has."""

    answering: MindSettings | None = None

    def settings_over(self, saved: MindSettings) -> MindSettings:
        return self.answering or saved


def is_done(storage: Storage, job: Job) -> bool:
    """A run that cannot be read, or was meddled with, is left for the job to report."""
    try:
        return all(_is_finished(storage, script) for script, _ in _with_targets(storage, job))
    except NetcogError:
        return False


def perform(storage: Storage, job: Job, access: SettledAccess, report: Report) -> None:
    for place, (script, target) in enumerate(_with_targets(storage, job)):

        def tell(stage: str, share: float, place: int = place, run: str = script.run) -> None:
            report(f"{run}, {stage}", (place + share) / len(job.scripts))

        tell("starting", 0)
        if script.parent and not storage.has_run(script.run):
            changes = SettledAccess(Choices(town=dict(script.town_settings)), is_offline=True)
            fork_run(
                storage,
                script.run,
                script.parent,
                script.start,
                changes,
                stream=script.stream,
                after_shocks=script.after_shocks,
            )
        if not _is_finished(storage, script):
            _follow(storage, job, script, target, access, tell)


def _with_targets(storage: Storage, job: Job) -> Iterator[tuple[Script, str | None]]:
    """Lazy, because the targets are chosen only when the first run is finished."""
    yield job.root, None
    targets = job.targets(storage)
    for script in job.scripts[1:]:
        target = script.target and targets.resolve(script.target)
        if script.target is None or target is not None:
            yield script, target
        elif job.rule and job.rule.no_target == "fail":
            raise NetcogError(targets.notes[script.target])


def _is_finished(storage: Storage, script: Script) -> bool:
    if not storage.has_run(script.run):
        return False
    with RunFile.open(storage.folder_of(script.run)) as file:
        return file.checkpoint().step >= script.end and not _missing(file, script)


def _missing(file: RunFile, script: Script) -> list[Survey | Shock]:
    planned = [action for action in script.actions if isinstance(action, Shock)]
    logged = eventlog.events(file, EventKind.ISOLATE, EventKind.RELEASE, until=script.end)
    # A shock at the very end that the protocol does not have comes after all that is measured.
    ends_in_one = any(shock.step == script.end for shock in planned)
    own = (event for event in logged if event.id > file.lineage.parent_event)
    given = [event.step for event in own if event.step < script.end + ends_in_one]
    to_give, reached = planned[len(given) :], file.checkpoint().step
    if given != [shock.step for shock in planned[: len(given)]] or any(
        shock.step < reached for shock in to_give
    ):
        raise NetcogError(
            f"The run '{script.run}' was stepped or shocked by hand, against the protocol. Fork it "
            f"if you want to keep it; after 'netcog delete {script.run}' it will be made again."
        )
    taken = wave_steps(file)
    return [
        action
        for action in script.actions
        if (action in to_give if isinstance(action, Shock) else action.wave not in taken)
    ]


def _follow(
    storage: Storage,
    job: Job,
    script: Script,
    target: str | None,
    access: SettledAccess,
    tell: Report,
) -> None:
    forks = {other.start for other in job.scripts if other.parent == script.run}
    with LiveRun(storage, script.run, access=access) as run:
        missing = _missing(run.file, script)
        stops = sorted({*forks, script.end, *(action.step for action in missing)})
        parts, done = len(stops) + len(missing), 0

        def show(stage: str, so_far: int, total: int) -> None:
            tell(stage, (done + so_far / max(total, 1)) / parts)

        for stop in stops:
            _advance(run, stop, show)
            done += 1
            for action in (action for action in missing if action.step == stop):
                if isinstance(action, Survey):
                    survey = _covering(storage, job, action)
                    _survey(run, script, survey, access, partial(show, f"wave {action.wave}"))
                else:
                    show("shock", 0, 1)
                    _shock(run, action, script.target, target)
                done += 1


def _covering(storage: Storage, job: Job, survey: Survey) -> Survey:
    """A sample asks everyone about every arm's target, who is known by the first wave."""
    with RunFile.open(storage.folder_of(job.root.run)) as file:
        if not survey.request.sample.applies(len(file.town.roster)):
            return survey
    targets = job.targets(storage)
    names = [targets.resolve(script.target) for script in job.scripts if script.target]
    names += [one.name for s in job.scripts for one in s.actions if isinstance(one, Shock)]
    sample = replace(survey.request.sample, cover=sorted(set(filter(None, names))))
    return replace(survey, request=replace(survey.request, sample=sample))


def _advance(run: LiveRun, stop: int, show: Callable[[str, int, int], None]) -> None:
    # An interrupt ends `advance` early, and `show` then raises if the job is to stop.
    while (first := run.file.checkpoint().step) < stop:
        steps = iter(range(first + 1, stop + 1))

        def on_step(first: int = first, steps: Iterator[int] = steps) -> None:
            step = next(steps)
            show(f"step {step}", step - first, stop - first)

        run.advance(stop - first, on_step)
        if run.world.state.step == stop:
            run.save()  # So that a fork of this step needs no replay.


def _survey(
    run: LiveRun,
    script: Script,
    survey: Survey,
    access: SettledAccess,
    on_progress: Callable[[int, int], None],
) -> None:
    access.answering = survey.mind
    try:
        plan = plan_wave(run.file, survey.wave, replace(survey.request, at=survey.step), access)
        # By arm rather than by run, so that the experiment's name changes no answer.
        plan = replace(plan, arm=script.arm)
        survey_run(run.storage, run.name, survey.wave, plan, access, on_progress=on_progress)
    finally:
        access.answering = None


def _shock(run: LiveRun, shock: Shock, role: str | None, target: str | None) -> None:
    if target is None:
        shocks.shock(run, shock.kind, shock.name, initiate_only=shock.initiate_only, force=True)
    else:
        criterion = _CRITERIA.get(role or "", "manual")
        shocks.isolate(run, criterion, target, initiate_only=shock.initiate_only, force=True)
