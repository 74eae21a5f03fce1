"""From what a researcher types to an act that fits the town, and doing it to a run.

Making an act needs the town alone, so that a protocol's can be checked before anything is run.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import TypeVar, cast

from netcog.engine.acts import (
    POLICY_LABEL,
    Act,
    Announce,
    Close,
    Gather,
    Remove,
    Reopen,
    Tell,
    perform,
)
from netcog.engine.state import Story
from netcog.engine.world import World
from netcog.store.live import LiveRun
from netcog.world.clock import minutes
from netcog.world.directory import Directory
from netcog.world.findings import Findings, SourceError
from netcog.world.moments import read_moment
from netcog.world.names import resolve_name, unquoted
from netcog.world.policy import Policy
from netcog.world.relations import fold
from netcog.world.town import Town
from netcog.world.townmap import building_of, room_of
from netcog_analysis.errors import NetcogError

AnAct = TypeVar("AnAct", bound=Act)

LONGEST_NEWS = 400
USUAL_MINUTES = 120
_LONGEST_OCCASION = 80
_MOST_MINUTES = 12 * 60
MOST_STORIES = 50
_PLACES_LISTED = 20
_LABEL = re.compile(r"[a-z][a-z0-9_]{0,29}")


def telling(town: Town, text: str, to: Sequence[str] | None, label: str = "") -> Tell:
    """With no `to`, everyone is told. With no label, `apply` gives one."""
    return Tell(_checked_label(label), _checked_text(text, "news", LONGEST_NEWS), people(town, to))


def gathering(
    town: Town,
    now: datetime,
    host: str,
    what: str,
    *,
    place: str,
    time: str,
    length: int = USUAL_MINUTES,
    label: str = "",
) -> Gather:
    """In a building of several rooms, it is in the largest."""
    start = read_moment(time, town.start, now)
    if start <= now:
        raise NetcogError(
            f"{start:%A %H:%M} is not after the town's time, {now}. Give a later one."
        )
    if length not in range(1, _MOST_MINUTES + 1):
        raise NetcogError(f"A gathering lasts from 1 to {_MOST_MINUTES} minutes, not {length!r}.")
    room = max(_rooms(town, place), key=lambda room: len(town.map.tiles_of[room]))
    what = _checked_text(what, "gathering's description", _LONGEST_OCCASION).rstrip(".")
    host = resolve_name(host, town.roster)
    return Gather(_checked_label(label), host, what, room, start, start + minutes(int(length)))


def announcement(
    town: Town, policy: Policy, to: Sequence[str] | None, notes: Sequence[str] = ()
) -> Announce:
    groups = {fold(one.persona.group): one.persona.group for one in town.residents}
    stakes = {
        groups[fold(name)]: float(stake)
        for name, stake in policy.stakes.items()
        if fold(name) in groups
    }
    if policy.stakes and not stakes:
        raise NetcogError(
            f"Nobody in this town is in the policy's groups ({', '.join(policy.stakes)}), so "
            "nobody would gain or lose. Give the cast a 'group', or use the scenario's town."
        )
    fitted = replace(policy, stakes=stakes, slant=float(policy.slant))
    return Announce(fitted, people(town, to), tuple(notes))


def removal(town: Town, name: str) -> Remove:
    return Remove(resolve_name(name, town.roster))


def closure(town: Town, place: str) -> Close:
    rooms = _rooms(town, place)
    if homes := [room for room in rooms if town.map.places[room].residential]:
        raise NetcogError(
            f"{building_of(homes[0])} is a home, and home is where people go when a place is "
            "closed. Close a public place."
        )
    return Close(rooms)


def reopening(town: Town, place: str) -> Reopen:
    return Reopen(_rooms(town, place))


def people(town: Town, typed: Sequence[str] | None) -> tuple[str, ...]:
    """Each is a name, or else a group, or else "all". None is everyone."""
    if typed is None:
        return town.roster
    if not typed:
        raise NetcogError("Say whom to tell: one or more names or groups, or everyone.")
    by_group: dict[str, list[str]] = {}
    for resident in town.residents:
        by_group.setdefault(fold(resident.persona.group), []).append(resident.persona.name)
    by_group.setdefault("all", list(town.roster))
    chosen: set[str] = set()
    for one in typed:
        try:
            chosen.add(resolve_name(one, town.roster))
        except NetcogError as error:
            if not one.strip() or fold(one) not in by_group:
                groups = sorted({who.persona.group for who in town.residents} - {""})
                listed = f" The groups are {', '.join(groups)}." if groups else ""
                raise NetcogError(f"{error}{listed}") from None
            chosen.update(by_group[fold(one)])
    return tuple(sorted(chosen))


def _rooms(town: Town, typed: str) -> tuple[str, ...]:
    directory, places = Directory(town.map, Findings()), town.map.places
    if not any(fold(typed) in fold(room) for room in places):  # A name may end in an apostrophe.
        typed = unquoted(typed)
    try:
        return (
            (room_of(directory.find(typed)),) if ":" in typed else tuple(directory.rooms_in(typed))
        )
    except SourceError as error:
        public = sorted({building_of(room) for room in places if not places[room].residential})
        listed = ", ".join(public[:_PLACES_LISTED]) + ", .." * (len(public) > _PLACES_LISTED)
        hint = f" The public buildings are {listed}." if public else ""
        raise NetcogError(f"{str(error)[0].upper()}{str(error)[1:]}.{hint}") from None


def _checked_text(text: str, what: str, longest: int) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    if not (any(map(str.isalnum, text)) and len(text) <= longest):
        raise NetcogError(f"Write the {what} in words, of up to {longest} characters.")
    return text


def _checked_label(label: str) -> str:
    label = label.strip().casefold()
    if label and not _LABEL.fullmatch(label):
        raise NetcogError(
            f"'{label}' cannot be a label. Use up to 30 of a to z, 0 to 9 and '_', a letter first."
        )
    if re.fullmatch(rf"{POLICY_LABEL}|protest\d*|acquaintance", label):
        raise NetcogError(f"The label '{label}' is one of netcog's own. Choose another.")
    return label


def apply(run: LiveRun, act: AnAct) -> AnAct:
    """Do it, if it fits the run as it now stands. Returns it as done."""
    fitted = cast(AnAct, _fitted(run.world, act))
    run.intervene(lambda world: perform(world, fitted))
    return fitted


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
    return act


def _is_retold(story: Story, act: Tell) -> bool:
    return (
        story.kind == "news" and story.claim.detail == act.text and act.label in ("", story.label)
    )


def _new_label(stories: Mapping[str, Story], wanted: str, stem: str) -> str:
    if wanted in stories:
        raise NetcogError(
            f"The label '{wanted}' is taken. Choose another. "
            f"It stands for: {stories[wanted].claim.detail}"
        )
    if sum(story.kind != "protest" for story in stories.values()) >= MOST_STORIES:
        raise NetcogError(
            f"A run can follow {MOST_STORIES} stories. Fork an earlier step for more."
        )
    numbered = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return wanted or next(label for label in numbered if label not in stories)


def _present(world: World, names: Iterable[str]) -> tuple[str, ...]:
    names = list(names)
    if present := tuple(name for name in names if not world.state.agents[name].is_gone):
        return present
    raise NetcogError(f"{', '.join(names)} has been removed from the town. Choose someone else.")
