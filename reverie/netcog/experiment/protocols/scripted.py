"""Laying out a protocol whose runs are spelt out in the prompt's own commands."""

from dataclasses import replace

from netcog.experiment.execution.jobs import Job, Script, Shock, Survey
from netcog.experiment.protocols.layout import Layout, Origin, Slot, origin_of, request_for
from netcog.experiment.protocols.schema import Scripted, ScriptedRun
from netcog.store.live import check_steps
from netcog.store.storage import Storage, check_name
from netcog.survey.plan import questions_for
from netcog.world.names import resolve_name
from netcog_analysis.errors import NetcogError

_USAGE = (
    "Write: run N; survey WAVE, or survey WAVE --instruments A,B; shock isolate-hub, shock "
    "isolate-broker or shock isolate NAME, with or without --initiate-only; unshock."
)


def scripted_layout(storage: Storage, protocol: Scripted) -> Layout:
    """A run and those forked from it make one job."""
    origins: dict[str, Origin] = {}
    families: dict[str, list[Script]] = {}
    earlier: dict[str, tuple[str, Script]] = {}
    for run in protocol.run:
        try:
            parent, _, step = run.source.partition("@")
            if parent in earlier:
                root, source = earlier[parent]
                start = _fork_step(source, step)
            else:
                root = check_name(run.name, "run")
                origins[root] = origin_of(storage, run.source, protocol, root)
                start = origins[root].step or 0
            script = _script(run, start, protocol, origins[root])
        except NetcogError as error:
            raise NetcogError(f"run '{run.name}': {error}") from None
        script = replace(script, parent=None if root == run.name else parent)
        earlier[run.name] = (root, script)
        families.setdefault(root, []).append(script)
    return Layout([Slot(Job(tuple(scripts)), origins[root]) for root, scripts in families.items()])


def _fork_step(source: Script, step: str) -> int:
    if step and not (
        step.isdecimal() and len(step) < 16 and source.start <= int(step) <= source.end
    ):
        raise NetcogError(f"give a step of '{source.run}' from {source.start} to {source.end}.")
    return int(step) if step else source.end


def _script(run: ScriptedRun, start: int, protocol: Scripted, origin: Origin) -> Script:
    step, actions = start, list[Survey | Shock]()
    for line in run.do:
        words = [word for word in line.split() if word != "--initiate-only"]
        initiate_only = "--initiate-only" in line.split()
        match words:
            case ["run", steps] if steps.isdecimal() and len(steps) < 16:
                check_steps(int(steps))
                step += int(steps)
            case ["survey", wave, *rest] if not rest or (rest[0] == "--instruments" and rest[1:]):
                if any(isinstance(one, Survey) and one.wave == wave for one in actions):
                    raise NetcogError(f"the wave '{wave}' is there twice. Rename one.")
                request = request_for(
                    protocol, origin, " ".join(rest[1:]).replace(",", " ").split()
                )
                questions_for(request, origin.config.mind)
                actions.append(Survey(step, check_name(wave, "wave"), origin.config.mind, request))
            case ["shock", "isolate-hub" | "isolate-broker" as kind]:
                actions.append(Shock(step, kind, None, initiate_only))
            case ["shock", "isolate", *name] if name:
                target = resolve_name(" ".join(name), origin.town.roster)
                actions.append(Shock(step, "isolate", target, initiate_only))
            case ["unshock"] | ["shock", "release"]:
                actions.append(Shock(step, "release"))
            case _:
                raise NetcogError(f"cannot read '{line}'. {_USAGE}")
    return Script(check_name(run.name, "run"), start, step, tuple(actions), arm=run.name)
