"""What has spread through a town, read from the event log: stories, gatherings and opinions."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from netcog.core.clock import Clock
from netcog.engine.journal import PLANTINGS, EventKind
from netcog.engine.state import StoryKind
from netcog.store.eventlog import Event, events
from netcog.store.runfile import RunFile
from netcog.town.policy import Opinion
from netcog_analysis.base.vocabulary import TALK


@dataclass(frozen=True)
class Hearing:
    """How someone first came to know a story."""

    name: str
    step: int
    event: int
    source: str | None
    """None for a source: someone in whom it was planted, or who called the protest."""
    conversation: int | None
    utterance: int | None
    """The event of the line that told them."""
    hops: int
    """The tellings between them and a source."""
    channel: str
    """"talk", or the system on which they read it. Empty for a source."""


@dataclass(frozen=True)
class Venue:
    room: str
    start: int
    end: int


@dataclass
class Spread:
    """How one story has spread."""

    label: str
    kind: StoryKind
    text: str
    event: int
    """As text, this is the id of the claim that memories and utterances carry."""
    step: int
    venue: Venue | None
    hearings: dict[str, Hearing] = field(default_factory=dict)
    """By name, in the order heard."""
    answers: dict[str, bool] = field(default_factory=dict)
    """Whether each means to go. A source of a gathering always does."""
    present: dict[str, int] = field(default_factory=dict)
    """The step at which each was first there."""

    @property
    def sources(self) -> list[str]:
        return [name for name, hearing in self.hearings.items() if hearing.source is None]

    @property
    def invited(self) -> list[str]:
        """Those who were told of a gathering before it was over."""
        end = self.venue.end if self.venue else 0
        return [name for name, one in self.hearings.items() if one.source and one.step < end]

    @property
    def accepted(self) -> list[str]:
        """Those of the invited who accepted."""
        return [name for name in self.invited if self.answers.get(name)]

    @property
    def came(self) -> list[str]:
        """Those of the invited who came. Others in `present` are hosts, or were there by chance."""
        return [name for name in self.invited if name in self.present]


def stories(file: RunFile, until: int, last_planted: int | None = None) -> dict[str, Spread]:
    """Each story by label, oldest first. Those planted after `last_planted` are left out."""
    clock, found = Clock(file.town.start), dict[str, Spread]()
    kinds = (*PLANTINGS, EventKind.STORY, EventKind.HEARD, EventKind.RSVP, EventKind.ATTEND)
    for event in events(file, *kinds, until=until):
        data = event.data
        if event.kind in PLANTINGS:
            if last_planted is not None and event.id > last_planted:
                break
        elif event.kind == EventKind.STORY:
            steps = (clock.step_at(datetime.fromisoformat(data[key])) for key in ("start", "end"))
            venue = Venue(data["room"], *steps) if "room" in data else None
            found[data["label"]] = Spread(
                data["label"], data["type"], data["text"], event.id, event.step, venue
            )
        elif event.kind == EventKind.HEARD:
            story = found[data["story"]]
            story.hearings[event.agent] = _hearing(event, story)
        elif event.kind == EventKind.RSVP:
            found[data["story"]].answers[event.agent] = data["accepts"]
        else:
            found[data["story"]].present[event.agent] = event.step
    return found


def _hearing(event: Event, story: Spread) -> Hearing:
    source = event.data["source"]
    conversation, utterance = event.data.get("conversation"), event.data.get("utterance")
    hops = story.hearings[source].hops + 1 if source else 0
    how = (conversation, utterance, hops, event.data.get("channel", TALK) if source else "")
    return Hearing(event.agent, event.step, event.id, source, *how)


def as_data(story: Spread) -> dict[str, Any]:
    """As `netcog news --json` prints it."""
    keys = ("name", "step", "source", "conversation", "hops", "channel")
    knowers = [{key: getattr(one, key) for key in keys} for one in story.hearings.values()]
    data = {"label": story.label, "kind": story.kind, "text": story.text, "knowers": knowers}
    if story.venue is None:
        return data
    guests = {"invited": story.invited, "accepted": story.accepted, "present": list(story.present)}
    return data | asdict(story.venue) | guests


def opinion_in(event: Event) -> Opinion:
    return Opinion(event.data["leaning"], event.data["mood"], event.data["stance"])


def opinions_at(file: RunFile, step: int) -> dict[str, Opinion]:
    """The opinions of those still in town, in roster order. Empty if the town has none."""
    latest = {event.agent: event for event in events(file, EventKind.OPINION, until=step)}
    gone = removed(file, step)
    return {name: opinion_in(latest[name]) for name in sorted(latest) if name not in gone}


def removed(file: RunFile, until: int) -> dict[str, int]:
    """Who is not in town: each removed agent's last step there, and 0 for one who is dormant.

    A wave of an act's step is as if before the act.
    """
    to_come = (name for name, step in arrivals(file, until).items() if step in (None, until))
    removals = events(file, EventKind.REMOVE, until=until - 1)
    return dict.fromkeys(to_come, 0) | {event.agent: event.step for event in removals}


def arrivals(file: RunFile, until: int) -> dict[str, int | None]:
    """For each agent who began dormant, the step of their arrival if they have arrived."""
    found = events(file, EventKind.DORMANT, EventKind.ARRIVE, until=until)
    return {one.agent: one.step if one.kind == EventKind.ARRIVE else None for one in found}
