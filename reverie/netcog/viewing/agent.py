"""One agent as they were at a step, and interviews with them."""

import re
from typing import Any

from django.core.paginator import Paginator

from netcog.core.clock import Clock, end_of_day, minutes
from netcog.engine.journal import EventKind
from netcog.memory.records import KIND_OF_ORIGIN, Memory
from netcog.store import eventlog, spread
from netcog.store.imported import import_of
from netcog.store.runfile import RunFile
from netcog.town.agenda import clip
from netcog.town.map.tiles import where
from netcog.town.text.names import listed
from netcog.town.text.relations import fold
from netcog.viewing import catalog, interviews, spreading
from netcog.viewing.query import Json, NotFoundError, Query
from netcog_analysis.base.errors import NetcogError

_MEMORIES_A_PAGE = 50
_CONVERSATIONS_A_PAGE = 20
_SEARCH_TERM = re.compile(r'["\u201c]([^"\u201d]+)["\u201d]|(\S+)')
"""A phrase in quotation marks, or a word."""
_PUNCTUATION = "\"'\u201c\u201d.,;:!?()*"


def agent_page(run: str, query: Query, question: str | None = None) -> Json:
    entry = catalog.find(run, "run")
    with catalog.opened(run) as file:
        town, step = file.town, catalog.step_of(file, query.get("step"))
        name = catalog.agent_of(town.roster, query.get("name") or town.roster[0])
        clock = Clock(town.start)
        talks = [talk for talk in eventlog.conversations(file, step) if name in talk.speakers]
        stream = _Stream(file, name, step, clock, talks)
        context: dict[str, Any] = {
            "entry": entry,
            "tab": "agent",
            "roster": town.roster,
            "persona": town.residents[town.roster.index(name)].persona,
            "step": step,
            "last_step": file.checkpoint().step,
            "now": clock.time_at(step),
            "mind": file.checkpoint(step).config.mind,
            "origins": list(KIND_OF_ORIGIN),
            **_at_the_moment(file, name, step, clock),
            "doing": _doing(file, name, step, talks),
            **_outlook(file, name, step),
            "heard": _heard(file, name, step, clock),
            "removed": {
                one.agent: one.step for one in eventlog.events(file, EventKind.REMOVE, until=step)
            },
            "is_dormant": spread.arrivals(file, step).get(name, 0) is None,
            **_conversations(query, name, talks, clock),
            **stream.page_for(query),
        }
    context["removed_at"] = removed_at = context["removed"].get(name)
    if removed_at is not None:
        context["plan"] = []
    if question is not None:
        context["question"] = question
        try:
            asked_at = step if removed_at is None else removed_at
            context["asked_at"] = asked_at
            answer, context["answered_by"] = interviews.ask(run, name, question, asked_at)
        except NetcogError as error:
            context["interview_problem"] = str(error)
        else:
            context |= {"answer": answer.text, "drawn_on": [stream.row(m) for m in answer.memories]}
    return context


def _at_the_moment(file: RunFile, name: str, step: int, clock: Clock) -> dict[str, Any]:
    now = clock.time_at(step)
    day_end = end_of_day(now)
    plan = clip(eventlog.plan_at(file, name, step), day_end - minutes(24 * 60), day_end)
    shocks = eventlog.events(file, EventKind.ISOLATE, EventKind.RELEASE, until=step)[-1:]
    imported = import_of(file)
    address = file.town.map.address_at(eventlog.tile_at(file, name, step))
    is_placed = imported is None or step >= imported.positions_from
    return {
        "imported": imported,
        "place": where(address) if is_placed else "at an unrecorded place",
        "isolated_at": next(
            (e.step for e in shocks if (e.kind, e.agent) == (EventKind.ISOLATE, name)), None
        ),
        "plan": [
            {"block": block, "place": where(block.place), "is_now": block.start <= now < block.end}
            for block in plan
        ],
    }


def _doing(file: RunFile, name: str, step: int, own: list[eventlog.Talk]) -> str:
    """What the agent is doing, in the words of the town's page."""
    if own:
        ended = eventlog.latest(file, EventKind.TALK_END, own[-1].speakers[0], step)
        if not ended or ended.id < own[-1].event:
            return f"talking with {listed(own[-1].others_than(name))}"
    action, walk = (
        eventlog.latest(file, kind, name, step) for kind in (EventKind.ACTION, EventKind.WALK)
    )
    if action is None:
        return ""
    is_walking = walk and step - walk.step < len(walk.data["moves"])
    goal, text = action.data["address"], str(action.data["text"])
    return (
        f"walking to {where(goal).removeprefix('at ')}, for {text}"
        if is_walking and ":" in goal
        else text
    )


def _outlook(file: RunFile, name: str, step: int) -> dict[str, Any]:
    held = eventlog.events(file, EventKind.OPINION, until=step, agent=name)
    if not held:
        return {}
    opinion, course = spread.opinion_in(held[-1]), [{"step": one.step, **one.data} for one in held]
    return {
        "feels": spreading.in_words(opinion),
        "outlook": {"calendar": spreading.calendar_of(file.town), "step": step, "course": course},
    }


def _heard(file: RunFile, name: str, step: int, clock: Clock) -> list[dict[str, Any]]:
    return [
        {
            "story": story,
            "hearing": hearing,
            "time": clock.time_at(hearing.step),
            "accepts": story.answers.get(name) if hearing.source else None,
            "came": name in story.present,
            "told": [one for one in story.hearings.values() if one.source == name],
        }
        for story in spread.stories(file, step).values()
        if (hearing := story.hearings.get(name))
    ]


def _conversations(
    query: Query, name: str, talks: list[eventlog.Talk], clock: Clock
) -> dict[str, Any]:
    shown = Paginator(talks[::-1], _CONVERSATIONS_A_PAGE).get_page(query.get("talks"))
    rows = [
        {
            "talk": talk,
            "partner": listed(talk.others_than(name)),
            "time": clock.time_at(talk.step),
            "place": where(talk.address),
        }
        for talk in shown
    ]
    return {"conversations": rows, "talks_page": shown}


class _Stream:
    def __init__(
        self, file: RunFile, name: str, step: int, clock: Clock, talks: list[eventlog.Talk]
    ) -> None:
        self._stream, self._clock = file.stream_of(name, step), clock
        self._talk_steps = {talk.event: talk.step for talk in talks}

    def row(self, memory: Memory, *, with_evidence: bool = True) -> dict[str, Any]:
        evidence = memory.evidence if with_evidence else ()
        return {
            "memory": memory,
            "time": self._clock.time_at(memory.step),
            # A conversation is remembered only once it is over.
            "moment": self._talk_steps.get(memory.event, memory.step)
            if memory.origin == "talk"
            else memory.step,
            "importance": int(self._stream.columns["importance"][memory.id - 1]),
            "evidence": [self.row(self._stream[one], with_evidence=False) for one in evidence],
        }

    def page_for(self, query: Query) -> dict[str, Any]:
        """One page of memories, newest first. `memory=ID` opens the page that has that memory."""
        terms = _SEARCH_TERM.findall(fold(query.get("q") or ""))
        words = [phrase or word.strip(_PUNCTUATION) for phrase, word in terms]
        origin = query.get("origin")
        found = [
            memory
            for memory in reversed(self._stream.memories)
            if origin in (None, "", memory.origin) and all(w in fold(memory.text) for w in words)
        ]
        number: str | int | None = query.get("page")
        if wanted := query.get("memory"):
            ids = [str(memory.id) for memory in found]
            if wanted not in ids:
                raise NotFoundError(
                    f"There is no memory {wanted} here. They have {len(self._stream)} by then."
                )
            number = ids.index(wanted) // _MEMORIES_A_PAGE + 1
        shown = Paginator(found, _MEMORIES_A_PAGE).get_page(number)
        return {
            "memories": list(map(self.row, shown)),
            "memories_page": shown,
            "n_memories": len(self._stream),
        }
