"""The town's page, and the map, the status and the spans of events that it plays."""

from hashlib import sha256
from typing import Any

from netcog.core.clock import STEPS_PER_HOUR
from netcog.core.codec import encode
from netcog.engine.journal import EventKind
from netcog.store import eventlog, spread
from netcog.store.activity import activity_in
from netcog.store.imported import import_of
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import wave_steps
from netcog.viewing import catalog, spreading
from netcog.viewing.query import Json, NotFoundError, Query

SPAN_STEPS = STEPS_PER_HOUR
_TALK_KINDS = (EventKind.TALK_START, EventKind.UTTERANCE, EventKind.TALK_END)
_SHOCK_KINDS = (EventKind.ISOLATE, EventKind.RELEASE)
_TOLD_KINDS = (EventKind.REPLAN, EventKind.REFLECTION, EventKind.FALLBACK)
_STORY_KINDS = (EventKind.HEARD, EventKind.RSVP, EventKind.ATTEND)
_LASTING_KINDS = (EventKind.WALK, EventKind.ACTION, EventKind.OPINION)
_PLAYED_KINDS = (*_LASTING_KINDS, *_TALK_KINDS, *_SHOCK_KINDS, *_TOLD_KINDS, *_STORY_KINDS)


def town_page(run: str, query: Query) -> Json:
    entry = catalog.find(run, "run")
    with catalog.opened(run) as file:
        step = catalog.step_of(file, query.get("step"))
        typed = query.get("follow")
        followed = catalog.agent_of(file.town.roster, typed) if typed else ""
        imported, is_model = import_of(file), bool(file.town.model)
    return {
        "entry": entry,
        "tab": "town",
        "first_step": step,
        "followed": followed,
        "imported": imported,
        "is_model": is_model,
    }


def town_layout(run: str) -> Json:
    with catalog.opened(run) as file:
        town = file.town
    agents = [
        {"name": one.persona.name, "age": one.persona.age, "home": one.persona.home}
        for one in town.residents
    ]
    town_map = town.map
    keys = ("world", "width", "height", "ground", "addresses", "address_ids")
    return {
        "map": {key: getattr(town_map, key) for key in keys},
        "agents": agents,
        **spreading.calendar_of(town),
        "span_steps": SPAN_STEPS,
    }


def town_status(run: str) -> Json:
    """Polled by every open tab, so it reads little."""
    with catalog.opened(run) as file:
        checkpoint, activity = file.checkpoint(), activity_in(file.path.parent)
        shocks = eventlog.events(file, *_SHOCK_KINDS, until=checkpoint.step)
        return {
            "identity": sha256(file.family + encode(file.lineage)).hexdigest()[:16],
            "step": checkpoint.step,
            "last_event": checkpoint.last_event,
            "mind": checkpoint.config.mind.name,
            "conversations": checkpoint.summary.conversations,
            "engine": {"state": activity.state, "why": activity.why},
            "waves": [{"name": name, "step": step} for name, step in wave_steps(file).items()],
            "shocks": [_shown(file, shock) for shock in shocks],
            **spreading.outline(file, checkpoint.step),
        }


def town_span(run: str, query: Query) -> Json:
    """The hour that holds a step: the events that still matter at its start, then its own."""
    with catalog.opened(run) as file:
        if not (typed := query.get("step")):
            raise NotFoundError("Say which step, as in ?step=1800.")
        start = catalog.step_of(file, typed) // SPAN_STEPS * SPAN_STEPS
        checkpoint = file.checkpoint()
        end = min(start + SPAN_STEPS - 1, checkpoint.step)
        within = eventlog.events(file, *_PLAYED_KINDS, since=start, until=end)
        events = sorted([*_in_force(file, start - 1), *within], key=lambda event: event.id)
        shown = [_shown(file, event) for event in events]
        tiles = {one.persona.name: one.start_tile for one in file.town.residents}
        known = spreading.known_at(file, start - 1)
    return {
        "start": start,
        "end": end,
        # How far the run had come, by which a viewer knows when to ask again.
        "head": checkpoint.step,
        "last_event": checkpoint.last_event,
        "start_tiles": tiles,
        "known": known,
        "events": shown,
    }


def _in_force(file: RunFile, step: int) -> list[eventlog.Event]:
    """Everyone's last walk, action and opinion, the conversations under way, and the last shock."""
    latest = (
        eventlog.latest(file, kind, name, step)
        for name in file.town.roster
        for kind in (*_LASTING_KINDS, EventKind.TALK_START)
    )
    found = list(filter(None, latest))
    # Only whoever began a conversation has its start and its end under their name.
    going_on = {
        event.data["conversation"]: event.step
        for event in found
        if event.kind == EventKind.TALK_START
        and not (
            (ended := eventlog.latest(file, EventKind.TALK_END, event.agent, step))
            and ended.id > event.id
        )
    }
    since = min(going_on.values(), default=step + 1)
    talk = eventlog.events(file, *_TALK_KINDS, since=since, until=step)
    return [
        *(event for event in found if event.kind != EventKind.TALK_START),
        *(event for event in talk if event.data["conversation"] in going_on),
        *eventlog.events(file, *_SHOCK_KINDS, until=step)[-1:],
    ]


def _shown(file: RunFile, event: eventlog.Event) -> dict[str, Any]:
    data = {key: value for key, value in event.data.items() if key != "claims"}
    if event.kind == EventKind.ISOLATE:
        data["released"] = eventlog.released_by(file, event)
    elif event.kind == EventKind.OPINION:
        data = spreading.in_words(spread.opinion_in(event))
    return {"id": event.id, "step": event.step, "kind": event.kind, "agent": event.agent, **data}
