"""Laying out a protocol whose runs are spelt out in the prompt's own commands."""

from dataclasses import replace

from netcog.acts.arguments import ActReader, words_in
from netcog.acts.shocks import SHOCKS, shock_act
from netcog.core.clock import Clock
from netcog.experiment.execution.jobs import Job
from netcog.experiment.execution.scripts import Script, Survey, Task, TimedAct
from netcog.experiment.protocols.dry_run import DryRun
from netcog.experiment.protocols.layout import Layout, Origin, Slot, origin_of, past_of, request_for
from netcog.experiment.protocols.schema import Scripted, ScriptedRun
from netcog.store.live import check_steps
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage, check_name
from netcog.store.survey_folder import wave_steps
from netcog.survey.request import questions_for
from netcog_analysis.base.errors import NetcogError

_USAGE = (
    "Write: run N; survey WAVE, or survey WAVE --instruments A,B; shock isolate-hub, shock "
    "isolate-broker or shock isolate NAME, with or without --initiate-only; unshock; shock remove "
    "NAME; shock close PLACE or shock reopen PLACE; tell, gather, announce or act, "
    "as at the prompt."
)


def scripted_layout(storage: Storage, protocol: Scripted) -> Layout:
    """A run and those forked from it make one job."""
    origins: dict[str, Origin] = {}
    families: dict[str, list[Script]] = {}
    earlier: dict[str, tuple[str, Script, dict[str, int]]] = {}
    histories: dict[str, list[Task]] = {}
    for run in protocol.run:
        parent, _, step = run.source.partition("@")
        try:
            if parent in earlier:
                root, source, waves = earlier[parent]
                start = _fork_step(source, step)
                past = [one for one in histories[parent] if one.step < start or not step]
            else:
                root, origin = run.name, origin_of(storage, run.source, protocol, run.name)
                origins[root] = replace(origin, with_waves=True, after_shocks=not step)
                start, waves = origin.step or 0, _waves_of(storage, origin, run.name)
                past = list(past_of(storage, origins[root], root))
            script = _script(run, start, protocol, origins[root])
            histories[run.name] = [*past, *script.actions]
            DryRun(len(origins[root].town.roster)).through(histories[run.name])
            waves = _with_own_waves(script, {wave: at for wave, at in waves.items() if at <= start})
        except NetcogError as error:
            raise NetcogError(f"run '{run.name}': {error}") from None
        if root != run.name:
            # As on the command line, RUN is the run as it ends, and RUN@STEP is before any shock.
            script = replace(script, parent=parent, after_shocks=not step)
        earlier[run.name] = (root, script, waves)
        families.setdefault(root, []).append(script)
    return Layout([Slot(Job(tuple(scripts)), origins[root]) for root, scripts in families.items()])


def _waves_of(storage: Storage, origin: Origin, made_as: str) -> dict[str, int]:
    """The waves that a first run would inherit. Once it is made, they have been checked."""
    if origin.step is None or origin.source == made_as:
        return {}
    with RunFile.open(storage.folder_of(origin.source)) as file:
        return wave_steps(file)


def _with_own_waves(script: Script, waves: dict[str, int]) -> dict[str, int]:
    for survey in (action for action in script.actions if isinstance(action, Survey)):
        if survey.wave in waves:
            raise NetcogError(
                f"it has a wave '{survey.wave}' already, of step {waves[survey.wave]}; a fork "
                "carries its parent's. Give this one another name."
            )
        waves[survey.wave] = survey.step
    return waves


def _fork_step(source: Script, step: str) -> int:
    if step and not (
        step.isdecimal() and len(step) < 16 and source.start <= int(step) <= source.end
    ):
        raise NetcogError(f"give a step of '{source.run}' from {source.start} to {source.end}.")
    return int(step) if step else source.end


def _script(run: ScriptedRun, start: int, protocol: Scripted, origin: Origin) -> Script:
    step, actions = start, list[Task]()
    for line in run.do:
        words = [word for word in line.split() if word not in ("--initiate-only", "--force")]
        reader = ActReader(origin.town, Clock(origin.town.start).time_at(step))
        initiate_only = "--initiate-only" in line.split()
        n_keywords = 2 if line.casefold().split()[:1] == ["shock"] else 1
        words[:n_keywords] = map(str.casefold, words[:n_keywords])
        match words:
            case ["run", steps] if steps.isdecimal() and len(steps) < 16:
                check_steps(int(steps))
                step += int(steps)
            case ["survey", wave, *rest] if not rest or (rest[0] == "--instruments" and rest[1:]):
                request = request_for(
                    protocol, origin, " ".join(rest[1:]).replace(",", " ").split()
                )
                questions_for(request, origin.config.mind)
                actions.append(Survey(step, check_name(wave, "wave"), origin.config.mind, request))
            case ["unshock"]:
                actions.append(TimedAct(step, reader.act("release", {})))
            case ["shock", kind, *name] if kind in SHOCKS:
                kind = "isolate-hub" if kind == "isolate" and not name else kind
                act = shock_act(reader, kind, " ".join(name), initiate_only=initiate_only)
                actions.append(TimedAct(step, act))
            case ["tell" | "gather" | "announce" | "act" as word, *_]:
                actions.append(TimedAct(step, reader.from_words(words_in(line)[word == "act" :])))
            case _:
                raise NetcogError(f"cannot read '{line}'. {_USAGE}")
    return Script(check_name(run.name, "run"), start, step, tuple(actions), arm=run.name)
