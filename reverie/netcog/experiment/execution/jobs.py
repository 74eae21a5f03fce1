"""A job: related runs, each with what is to be done to it. Doing one again does what is missing.

Progress is read from the runs themselves, so there is no other state to fall out of step.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from netcog.acts import applying
from netcog.engine.acts import Act, Criterion, Isolate, with_names
from netcog.engine.journal import ACTS
from netcog.experiment.execution.scripts import Script, Survey, Task
from netcog.experiment.protocols.schema import BROKER, HUB, TargetRule
from netcog.experiment.targets import Targets, targets_at
from netcog.minds.factory import MindFactory
from netcog.minds.settings import Choices, MindSettings
from netcog.store import eventlog
from netcog.store.forks import fork_run
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage
from netcog.store.survey_folder import wave_steps
from netcog.survey.plan import plan_wave
from netcog.survey.runner import survey_run
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.spread import read_heading

Report = Callable[[str, float], None]
"""Takes what is being done, and the share of the job that is done. It may raise, to stop it."""

_CRITERIA: dict[str, Criterion] = {HUB: "degree", BROKER: "betweenness"}


@dataclass(frozen=True)
class Job:
    scripts: tuple[Script, ...]
    rule: TargetRule | None = None
    lots: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each "someone" in its scripts, the candidates in the order drawn."""

    @property
    def root(self) -> Script:
        return self.scripts[0]

    @property
    def runs(self) -> list[str]:
        return [script.run for script in self.scripts]

    @property
    def people(self) -> set[str]:
        return {one for script in self.scripts for one in script.people()}

    def targets(self, storage: Storage) -> Targets:
        """The job's targets. They are known once its first run has reached its end."""
        if self.rule is None:
            return Targets()
        with RunFile.open(storage.folder_of(self.root.run)) as file:
            return targets_at(file, self.root.end, self.rule, self.lots, self.people)


class SettledMinds(MindFactory):
    """Makes minds exactly as the protocol settled them, whatever prompt files this machine has."""

    answering: MindSettings | None = None

    def settings_over(self, saved: MindSettings) -> MindSettings:
        return self.answering or saved


def is_done(storage: Storage, job: Job) -> bool:
    """Whether a job is finished. One with an unreadable or altered run is not, and reports it."""
    try:
        return all(_is_finished(storage, job, one) for one, _ in _with_targets(storage, job))
    except NetcogError:
        return False


def perform(storage: Storage, job: Job, factory: SettledMinds, report: Report) -> None:
    for place, (script, targets) in enumerate(_with_targets(storage, job)):

        def tell(stage: str, share: float, place: int = place, run: str = script.run) -> None:
            report(f"{run}, {stage}", (place + share) / len(job.scripts))

        tell("starting", 0)
        if script.parent and not storage.has_run(script.run):
            changes = SettledMinds(Choices(town=dict(script.town_settings)), is_offline=True)
            fork_run(
                storage,
                script.run,
                script.parent,
                script.start,
                changes,
                stream=script.stream,
                after_shocks=script.after_shocks,
            )
        if not _is_finished(storage, job, script):
            _follow(storage, job, script, targets, factory, tell)


def _with_targets(storage: Storage, job: Job) -> Iterator[tuple[Script, Targets]]:
    """Lazy, because the targets are chosen only when the first run is finished."""
    yield job.root, Targets()
    targets = job.targets(storage)
    for script in job.scripts[1:]:
        if not (unfilled := targets.unfilled(script.people())):
            yield script, targets
        elif job.rule and job.rule.no_target == "fail":
            raise NetcogError(targets.notes[unfilled[0]])


def _is_finished(storage: Storage, job: Job, script: Script) -> bool:
    if not storage.has_run(script.run):
        return False
    with RunFile.open(storage.folder_of(script.run)) as file:
        if file.checkpoint().step < script.end or _missing(file, script):
            return False
    if not _is_read_from_its_log(job, script):
        return True
    heading = read_heading(storage.survey_dir(script.run))
    return heading is not None and heading.step >= script.end


def _missing(file: RunFile, script: Script) -> list[Task]:
    planned = script.acts
    logged = eventlog.events(file, *ACTS, until=script.end)
    # A shock at the very end that the protocol does not have comes after all that is measured.
    ends_in_one = any(one.step == script.end for one in planned)
    own = (event for event in logged if event.id > file.lineage.parent_event)
    given = [
        (one.step, one.data.get("act", one.kind))
        for one in own
        if one.step < script.end + ends_in_one
    ]
    to_give, reached = planned[len(given) :], file.checkpoint().step
    if given != [(one.step, one.act.kind) for one in planned[: len(given)]] or any(
        one.step < reached for one in to_give
    ):
        raise NetcogError(
            f"The run '{script.run}' was stepped or shocked by hand, against the protocol. Fork it "
            f"if you want to keep it; after 'netcog delete {script.run}' it will be made again."
        )
    taken, places = wave_steps(file), count()
    return [
        action
        for action in script.actions
        if (action.wave not in taken if isinstance(action, Survey) else next(places) >= len(given))
    ]


def _follow(
    storage: Storage,
    job: Job,
    script: Script,
    targets: Targets,
    factory: SettledMinds,
    tell: Report,
) -> None:
    forks = {other.start for other in job.scripts if other.parent == script.run}
    with LiveRun(storage, script.run, factory=factory) as run:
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
                    _survey(run, script, survey, factory, partial(show, f"wave {action.wave}"))
                else:
                    show("shock", 0, 1)
                    applying.apply(run, _with_targets_named(action.act, targets))
                done += 1
        if _is_read_from_its_log(job, script):
            write_spread(run.file)


def _is_read_from_its_log(job: Job, script: Script) -> bool:
    """In a run with waves, each wave writes out what the log shows."""
    is_an_arm = script is not job.root or not job.scripts[1:]
    has_waves = any(isinstance(one, Survey) for one in script.actions)
    return job.rule is not None and is_an_arm and not has_waves


def _covering(storage: Storage, job: Job, survey: Survey) -> Survey:
    """Add every arm's target to a sampled wave. The targets are known by the first wave."""
    with RunFile.open(storage.folder_of(job.root.run)) as file:
        if not survey.request.sample.applies(len(file.town.roster)):
            return survey
    targets = job.targets(storage)
    names = [script.target for script in job.scripts]
    names += [one.act.name for s in job.scripts for one in s.acts if isinstance(one.act, Isolate)]
    cover = {targets.resolve(name) for name in names if name}
    sample = replace(survey.request.sample, cover=sorted(filter(None, cover)))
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
    factory: SettledMinds,
    on_progress: Callable[[int, int], None],
) -> None:
    factory.answering = survey.mind
    try:
        plan = plan_wave(run.file, survey.wave, replace(survey.request, at=survey.step), factory)
        # By arm rather than by run, so that the experiment's name changes no answer.
        plan = replace(plan, arm=script.arm)
        survey_run(run.storage, run.name, survey.wave, plan, factory, on_progress=on_progress)
    finally:
        factory.answering = None


def _with_targets_named(act: Act, targets: Targets) -> Act:
    if isinstance(act, Isolate):
        act = replace(act, by=_CRITERIA.get(act.name, act.by))
    return with_names(act, lambda one: targets.resolve(one) or one)
