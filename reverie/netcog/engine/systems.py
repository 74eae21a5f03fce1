"""Giving the run's systems their turns and their replies, and logging what they measure."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

from netcog.core import registry
from netcog.engine.context import Context
from netcog.engine.journal import EventKind
from netcog.engine.world import World
from netcog.minds.system_questions import SystemQuestion
from netcog_analysis.base.measure_names import names_by_group


def take_turns(world: World) -> None:
    for name, system in world.systems.running.items():
        # A new system is measured at once, so that its curves begin where it does.
        if name not in world.state.measures:
            _measure(world, name)
        if world.state.step % system.every == 0:
            with registry.find_system(name).running():
                system.step(Context(world, name))
            _measure(world, name)


def take_reply(world: World, question: SystemQuestion, reply: object) -> None:
    """Pass a reply to the system that asked. It is dropped if the system is now switched off."""
    name, _, method = question.key.purpose.partition(".")
    if (system := world.systems.running.get(name)) is not None:
        with registry.find_system(name).running():
            getattr(system, method)(Context(world, name), question.key.agent, question.typed(reply))
        _measure(world, name)


def measures_of(name: str, system: Any, groups: Iterable[str] = ()) -> dict[str, float | None]:
    """A measure by group becomes one for each. While it has none yet, it is given the `groups`."""
    flat: dict[str, float | None] = {}
    with registry.find_system(name).running():
        for key, value in dict(system.measure()).items():
            if not (isinstance(key, str) and registry.NAME.fullmatch(key)):
                raise ValueError(f"Name a measure with a to z, 0 to 9 and '_', not {key!r}.")
            if isinstance(value, Mapping):
                names = names_by_group(key, tuple(value or groups))
                flat |= {its: value.get(group) for group, its in names.items()}
            else:
                flat[key] = value
        return {
            key: float(value) if value is not None and isfinite(value) else None
            for key, value in flat.items()
        }


def _measure(world: World, name: str) -> None:
    """Log those of the system's measures that have changed."""
    last = world.state.measures.setdefault(name, {})
    now = measures_of(name, world.systems.running[name])
    if changed := {key: value for key, value in now.items() if last.get(key, "") != value}:
        last |= changed
        world.log(EventKind.MEASURE, None, system=name, values=changed)
