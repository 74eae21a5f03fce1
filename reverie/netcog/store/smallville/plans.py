"""Someone's agenda from their saved schedule, which says what and when but not where."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from netcog.core.clock import minutes
from netcog.store.smallville.files import Scratch, tidy_address
from netcog.store.smallville.frames import Action
from netcog.town.agenda import SLEEPING, Block, clip, overlay
from netcog.town.map.tiles import TownMap, building_of, room_of
from netcog.town.text.relations import fold
from netcog.town.town import Resident

_SUBTASK = re.compile(r"(.+?) \((.+)\)", re.DOTALL)
_ASLEEP = re.compile(r"(?:is )?(?:sleep(?:s|ing)?|asleep|in bed)\b", re.IGNORECASE)
_DAY = timedelta(days=1)


class Planner:
    def __init__(
        self, resident: Resident, scratch: Scratch, done: Sequence[Action], town_map: TownMap
    ) -> None:
        self._resident, self._scratch, self._map = resident, scratch, town_map
        self._home = resident.persona.home
        # Keep only the room, because an object belongs to just one step of the task.
        actions = [*done, Action(0, scratch.act_description, scratch.act_address)]
        self._done_at = {
            _split(one.text)[0]: room_of(address)
            for one in actions
            if (address := self._on_the_map(one.address))
        }

    def day(self, now: datetime) -> list[Block]:
        """The saved day from its midnight, with the present action as it really stands."""
        scratch = self._scratch
        midnight = (scratch.curr_time or now).replace(hour=0, minute=0, second=0)
        rows, places = scratch.f_daily_schedule, scratch.f_daily_schedule_places
        if len(places) != len(rows):
            places = [""] * len(rows)
        blocks, start = [], midnight
        for (text, length), place in zip(rows, places, strict=True):
            end = start + minutes(round(min(max(length, 0), _DAY / minutes(1))))
            if start < min(end, midnight + _DAY):
                blocks.append(self._block(start, min(end, midnight + _DAY), text, place))
                start = blocks[-1].end
        if midnight > now:
            return []
        if scratch.act_description and scratch.act_start_time and scratch.act_duration:
            began = min(scratch.act_start_time, now).replace(second=0)
            end = began + minutes(round(scratch.act_duration))
            action = self._block(began, end, scratch.act_description, scratch.act_address)
            blocks = overlay(blocks, clip([action], midnight, start))
        return blocks

    def night(self, start: datetime, end: datetime) -> list[Block]:
        return clip([self._block(start, end, SLEEPING, "")], start, end)

    def _block(self, start: datetime, end: datetime, text: str, address: str) -> Block:
        activity, detail = _split(text or "idle")
        place = self._on_the_map(address)
        if _ASLEEP.match(activity):
            return Block(start, end, SLEEPING, place or self._on_the_map(f"{self._home}:bed"))
        block = Block(start, end, activity, place, detail=detail)
        return block if place else replace(block, place=self._guess(activity))

    def _on_the_map(self, address: str) -> str:
        """Return the address if it is on the map, or else its room, or else ""."""
        address = tidy_address(address)
        return next((one for one in (address, room_of(address)) if one in self._map.tiles_of), "")

    def _guess(self, activity: str) -> str:
        """Guess an activity's place: where it was last done, a public place it names, or home."""
        if activity in self._done_at:
            return self._done_at[activity]

        def is_named(name: str) -> bool:
            forms = {fold(name), fold(name).removesuffix("room").strip()} - {""}  # A class's room.
            return any(re.search(rf"\b{re.escape(one)}\b", fold(activity)) for one in forms)

        scores = {
            room: (is_named(building_of(room)) + is_named(room.split(":")[2]), bool(place.objects))
            for room in self._resident.known_rooms
            if not (place := self._map.places[room]).residential
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best][0] else self._home


def _split(text: str) -> tuple[str, str]:
    found = _SUBTASK.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")
