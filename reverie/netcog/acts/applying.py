"""Doing an act to a run, if it fits the run as it stands."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from netcog.acts import isolation
from netcog.engine import acts
from netcog.engine.acts import Act, Announce, Close, Gather, Isolate, Release, Remove, Reopen, Tell
from netcog.engine.state import Story
from netcog.engine.stories import check_room_for
from netcog.engine.world import World
from netcog.store.config_changes import check_loaded, with_stamps
from netcog.store.live import LiveRun
from netcog.town.map.tiles import building_of
from netcog_analysis.base.errors import NetcogError


class Done(NamedTuple):
    act: Any
    """As it was done: with its label, its chosen target, and none who have been removed."""
    record: dict[str, Any] | None
    """For an isolation or a release, its entry in the shock log."""


def apply(run: LiveRun, act: Act, *, force: bool = True) -> Done:
    """Check the act, do it and save. Without `force`, isolating before any talk is refused."""
    check_loaded(run.file, [("system", name) for name in run.world.config.settings.systems])
    record = None
    if isinstance(act, Isolate):
        act, record = isolation.chosen(run, act, force=force)
    elif isinstance(act, Release):
        act, record = isolation.ended(run)
    else:
        act = _fitted(run.world, act)
    acts.check(run.world, act)

    def change(world: World) -> int:
        world.config = with_stamps(world.config, acts.extensions_of(act))
        return acts.perform(world, act)

    run.save_act(change, record)
    return Done(act, record)


def _fitted(world: World, act: Act) -> Act:
    state = world.state
    match act:
        case Tell():
            same = (one.label for one in state.stories.values() if _is_retold(one, act))
            label = next(same, None) or _new_label(state.stories, act.label, "news")
            return replace(act, label=label, to=_present(world, act.to))
        case Gather():
            _present(world, [act.host])
            return replace(act, label=_new_label(state.stories, act.label, "gathering"))
        case Announce():
            if state.policy not in (None, act.policy):
                raise NetcogError(
                    "This run has a policy already, and a stance is on one policy only. Fork it "
                    "from before the announcement, with --from RUN@STEP, to announce another."
                )
            return replace(act, to=_present(world, act.to))
        case Remove():
            _present(world, [act.name])
            if len(world.present) == 1:
                raise NetcogError(f"{act.name} is the last person in the town, and has to stay.")
        case Close() if set(act.rooms) <= set(state.closed):
            raise NetcogError(f"{building_of(act.rooms[0])} is closed already.")
        case Reopen() if set(act.rooms).isdisjoint(state.closed):
            raise NetcogError(f"{building_of(act.rooms[0])} is not closed.")
        case _ if people := acts.people_in(act):
            if not any(state.agents[name].is_dormant for name in people):
                _present(world, people)
    return act


def _is_retold(story: Story, act: Tell) -> bool:
    return (
        story.kind == "news" and story.claim.detail == act.text and act.label in ("", story.label)
    )


def _new_label(stories: Mapping[str, Story], wanted: str, stem: str) -> str:
    check_room_for(stories, wanted)
    numbered = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return wanted or next(label for label in numbered if label not in stories)


def _present(world: World, names: Iterable[str]) -> tuple[str, ...]:
    names = list(names)
    if present := tuple(name for name in names if not world.state.agents[name].is_gone):
        return present
    is_to_come = all(world.state.agents[name].is_dormant for name in names)
    how = "not yet arrived in" if is_to_come else "been removed from"
    raise NetcogError(f"{', '.join(names)} has {how} the town. Choose someone else.")
