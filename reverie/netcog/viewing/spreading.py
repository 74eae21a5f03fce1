"""Acts, stories and opinions, as the town's page and the dashboard are told of them."""

from collections import defaultdict
from typing import Any

from netcog.core.clock import STEP, STEPS_PER_MINUTE
from netcog.engine.journal import SPREAD_ACTS, EventKind
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog.town.policy import Opinion, mood_in_words, stance_in_words
from netcog.town.town import Town

QUARTER_HOUR = 15 * STEPS_PER_MINUTE
_MOST_NAMED = 3


def calendar_of(town: Town) -> dict[str, Any]:
    """What a page needs to say the time of a step."""
    return {"start": town.start.isoformat(), "step_seconds": STEP.total_seconds()}


def in_words(opinion: Opinion) -> dict[str, str | None]:
    """The words that minds are given. The pages have a symbol for each."""
    stance = None if opinion.stance is None else stance_in_words(opinion.stance)
    return {"mood": mood_in_words(opinion.mood), "stance": stance}


def outline(file: RunFile, until: int) -> dict[str, Any]:
    """The run's acts and stories, in brief, since they go out with every poll."""
    stories = eventlog.events(file, EventKind.STORY, until=until)
    any_opinion = "SELECT 1 FROM events WHERE kind = ? LIMIT 1"
    return {
        "acts": list(map(_act, eventlog.events(file, *SPREAD_ACTS, EventKind.SHUT, until=until))),
        "arrivals": spread.arrivals(file, until),
        "stories": [{"id": one.id, "step": one.step, **one.data} for one in stories],
        "has_opinions": bool(file.query(any_opinion, EventKind.OPINION)),
        "buzz": _buzz(file),
    }


def _act(event: eventlog.Event) -> dict[str, Any]:
    data = event.data
    shown: dict[str, Any] = {
        key: data[key]
        for key in ("label", "host", "what", "text", "rooms", "act", "says", "sign")
        if key in data
    }
    if "to" in data:
        shown |= {"to": data["to"][:_MOST_NAMED], "n_told": len(data["to"])}
    if "policy" in data:
        shown |= {"title": data["policy"]["title"], "text": data["policy"]["summary"]}
    return {"id": event.id, "step": event.step, "kind": event.kind, "agent": event.agent, **shown}


def _buzz(file: RunFile) -> list[dict[str, int]]:
    """How many were told something new, and how many said that they would go, by quarter hour."""
    rows = file.query(
        "SELECT step / ? AS quarter, count(json_extract(data, '$.source')), "
        "total(json_extract(data, '$.accepts')) FROM events WHERE kind IN (?, ?) GROUP BY quarter",
        QUARTER_HOUR,
        EventKind.HEARD,
        EventKind.RSVP,
    )
    return [
        {"step": quarter * QUARTER_HOUR, "heard": heard, "accepted": int(accepted)}
        for quarter, heard, accepted in rows
        if heard or accepted
    ]


def known_at(file: RunFile, step: int) -> dict[str, list[str]]:
    """The labels of the stories that each has heard."""
    known = defaultdict(list)
    sql = "SELECT agent, json_extract(data, '$.story') FROM events WHERE kind = ? AND step <= ?"
    for name, label in file.query(sql, EventKind.HEARD, step):
        known[name].append(label)
    return known
