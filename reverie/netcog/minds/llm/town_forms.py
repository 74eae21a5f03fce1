"""Each of the town's questions as a prompt: its slots, its reply, and how that is read.

`share` is how much of the optional material may be shown, from 1 down. The runner lowers it
until the prompt fits the model's context.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from netcog.memory.records import Memory
from netcog.minds import town_questions as asked
from netcog.minds.interface import TownQuestion
from netcog.minds.llm import schedules, speech
from netcog.minds.llm import town_replies as replies
from netcog.minds.llm.forms import Form
from netcog.minds.llm.parsing import BadReplyError, pick, pick_person
from netcog.minds.llm.schemas import exactly, one_of
from netcog.minds.system_questions import SystemQuestion
from netcog.minds.templates import memory_line, shorten
from netcog.town.agenda import Block
from netcog.town.map.tiles import room_of, where
from netcog.town.policy import Opinion, mood_in_words, stake_in_words, stance_in_words
from netcog.town.text.names import listed

_NOBODY = "nobody"
_GOODBYE = "say goodbye"
_MOVES = ("keep talking", _GOODBYE)
"""Goodbye is last: a small model favours the last option, and would rarely leave otherwise."""
_LONGEST_TEXT = 400
_MOST_PLACES = 60
_MOST_HABITS = 30
_BLOCKS_SHOWN = 3
_PROVISIONS_SHOWN = 8
_IMPORTANT, _WORTH_REMEMBERING = 8, 6
"""A memory that is not picked keeps its provisional importance, which is 5 at most."""


def _short(text: str, share: float) -> str:
    return shorten(text, max(int(_LONGEST_TEXT * share), 60))


def _kept(question: TownQuestion[Any], share: float) -> list[Memory]:
    """The best-ranked memories, oldest first."""
    best = question.memories[: max(round(len(question.memories) * share), 1)]
    return sorted(best, key=lambda memory: memory.id)


def _slots(
    question: TownQuestion[Any], memories: Sequence[Memory], share: float, **more: object
) -> dict[str, object]:
    persona = question.persona
    return {
        "name": persona.name,
        "biography": shorten(persona.biography, int(5 * _LONGEST_TEXT * share)),
        "now": f"{question.now:%A %H:%M}",
        "memories": [_short(memory_line(m, question.time_of(m)), share) for m in memories],
        **more,
    }


def _outline(agenda: Sequence[Block], share: float) -> list[str]:
    """The next few activities, with their short actions joined up again."""
    runs = groupby(agenda, lambda block: (block.activity, room_of(block.place)))
    lines = [f"until {[*run][-1].end:%H:%M}, {doing} {where(room)}" for (doing, room), run in runs]
    return [_short(line, share) for line in lines[:_BLOCKS_SHOWN]]


def _transcript(lines: Sequence[asked.Line], share: float) -> list[str]:
    def invitation(block: Block | None) -> str:
        return f" (an invitation: {where(block.place)}, {block.start:%H:%M})" if block else ""

    return [
        f"{line.speaker}: {_short(line.text, share)}{invitation(line.proposal)}" for line in lines
    ]


def _menu(question: asked.PlacedQuestion[Any], share: float, *, with_homes: bool) -> schedules.Menu:
    most = int(_MOST_PLACES * share)
    return schedules.place_menu(
        question.places, question.persona.home, with_homes=with_homes, most=most
    )


def _cited(numbers: Sequence[int], memories: Sequence[Memory]) -> tuple[int, ...]:
    """Convert cited numbers to memory ids. Prompts omit ids, which differ between forks."""
    for number in numbers:
        if not 1 <= number <= len(memories):
            raise BadReplyError(f"there is no memory number {number}")
    return tuple(memories[number - 1].id for number in dict.fromkeys(numbers))


def _plan(question: asked.PlanDay, share: float) -> Form[tuple[Block, ...]]:
    persona, menu = question.persona, _menu(question, share, with_homes=True)
    usual = schedules.usual_day(question, menu)[: int(_MOST_HABITS * share)]
    slots = _slots(
        question,
        _kept(question, share),
        share,
        habits=shorten(f"{persona.lifestyle} {persona.daily_plan_req}", int(1500 * share)),
        routine=[_short(line, share) for line in usual],
        home=where(persona.home),
        places=list(menu),
        day=f"{question.start:%A %d %B}",
        up_since=f"{question.start:%H:%M}" if question.already_up else "",
    )

    def read(reply: replies.DayPlan) -> tuple[Block, ...]:
        return schedules.day_from(reply.plan, question, menu)

    return Form(replies.DayPlan, read, 300, slots)


def _break_down(question: asked.BreakDown, share: float) -> Form[tuple[Block, ...]]:
    block, (room,) = question.block, question.places
    slots = _slots(
        question,
        (),
        share,
        activity=_short(block.activity, share),
        place=where(block.place),
        start=f"{block.start:%H:%M}",
        minutes=round((block.end - block.start).total_seconds() / 60),
        objects=room.objects[: int(_MOST_PLACES * share)],
    )

    def read(reply: replies.Actions) -> tuple[Block, ...]:
        return schedules.actions_from(reply.steps, block, room)

    return Form(replies.Actions, read, 100, slots)


def _react(question: asked.React, share: float) -> Form[asked.Reaction]:
    menu = _menu(question, share, with_homes=False)
    free = [person.name for person in question.in_view if person.approachable]
    # Shuffled, because models favour the first option.
    options = question.key.shuffled(free, "options")
    slots = _slots(
        question,
        _kept(question, share),
        share,
        places=list(menu),
        agenda=_outline(question.agenda, share),
        in_view=[
            _short(sight, share) for sight in dict.fromkeys(p.doing for p in question.in_view)
        ],
        free=options,
    )

    def read(reply: replies.Decision) -> asked.Reaction:
        if (name := pick_person(reply.talk_to or _NOBODY, [*options, _NOBODY])) != _NOBODY:
            # Ignore a plan change that comes with a talk: it restates the talk, and would outlast
            # it.
            return asked.Reaction(name)
        return asked.Reaction(change=schedules.block_from(reply.change, question.now, menu))

    return Form(replies.Decision, read, 150, slots, {"place": one_of(list(menu))})


def _view(view: asked.View | None) -> str:
    if view is None:
        return ""
    return (
        f"You are {stance_in_words(view.stance)} {view.title}, and feel {mood_in_words(view.mood)}."
    )


def _speak(question: asked.Speak, share: float) -> Form[asked.Speech]:
    """Build the prompt for a line. What changes each turn comes last, for prompt caching."""
    menu = _menu(question, share, with_homes=False)
    del menu[schedules.HOME]  # To the listener, "home" would be another place.
    prompted = [memory for memory in question.memories if memory.id in question.prompted]
    brought = tuple(memory for memory in question.memories if memory not in prompted)
    memories = [*_kept(replace(question, memories=brought), share), *prompted]
    slots = _slots(
        question,
        memories,
        share,
        n_prompted=len(prompted),
        places=list(menu),
        agenda=_outline(question.agenda, share),
        partner=listed(question.company),
        is_group=bool(question.others),
        place=where(question.address),
        lines=_transcript(question.lines, share),
        must_end=question.turns_left == 1,
        fresh=[at for at, memory in enumerate(memories, start=1) if memory.id in question.fresh],
        view=_view(question.view),
    )

    def read(reply: replies.Turn) -> asked.Speech:
        line = speech.checked_line(reply.say, question)
        invitation = schedules.block_from(reply.invitation, question.now, menu)
        news = _cited(reply.passes_on, memories) if isinstance(reply, replies.TurnWithNews) else ()
        cites = tuple(dict.fromkeys([*news, *speech.ties_told_from(line, question)]))
        return asked.Speech(line, cites, invitation, ends=pick(reply.move, _MOVES) == _GOODBYE)

    limits = {"place": one_of(list(menu))} if menu else {"invitation": {"type": "null"}}
    limits["move"] = one_of(_MOVES)
    turn = replies.TurnWithNews if question.fresh else replies.Turn
    return Form(turn, read, 300, slots, limits)


def _debrief(question: asked.Debrief, share: float) -> Form[asked.Takeaway]:
    menu = _menu(question, share, with_homes=False)
    slots = _slots(
        question,
        _kept(question, share),
        share,
        places=list(menu),
        agenda=_outline(question.agenda, share),
        partner=listed(question.company),
        lines=_transcript(question.lines, share),
    )

    def read(reply: replies.Afterthought) -> asked.Takeaway:
        return asked.Takeaway(reply.summary, schedules.block_from(reply.change, question.now, menu))

    return Form(replies.Afterthought, read, 280, slots, {"place": one_of(list(menu))})


def _rate(question: asked.Rate, share: float) -> Form[tuple[int, ...]]:
    """Have the model pick important memories. Asked for a row of ratings, it counts down."""
    shown = sorted(question.memories, key=lambda memory: question.key.unit(memory.text))
    texts = [_short(memory.text, share / 2) for memory in shown]
    slots = _slots(question, (), share) | {"memories": texts}

    def read(reply: replies.Ratings) -> tuple[int, ...]:
        picked = dict.fromkeys(_cited(reply.worth_remembering, shown), _WORTH_REMEMBERING)
        picked |= dict.fromkeys(_cited(reply.important, shown), _IMPORTANT)
        provisional = zip(question.memories, question.provisional, strict=True)
        return tuple(picked.get(memory.id, importance) for memory, importance in provisional)

    return Form(replies.Ratings, read, 80, slots)


def _rate_each(question: asked.Rate, share: float) -> Form[tuple[int, ...]]:
    count = len(question.memories)
    texts = [_short(memory.text, share / 2) for memory in question.memories]
    slots, limits = _slots(question, (), share) | {"memories": texts}, {"ratings": exactly(count)}
    return Form(replies.RatingOfEach, lambda r: tuple(r.ratings), 30 + 5 * count, slots, limits)


def _focus(question: asked.Focus, share: float) -> Form[tuple[str, ...]]:
    latest = question.memories[-max(round(len(question.memories) * share), 1) :]
    slots = _slots(question, latest, share)
    return Form(replies.Topics, lambda r: tuple(r.questions[: asked.MOST_TOPICS]), 300, slots)


def _reflect(question: asked.Reflect, share: float) -> Form[tuple[asked.Insight, ...]]:
    memories = _kept(question, share)
    slots = _slots(question, memories, share, topics=[_short(t, share) for t in question.topics])

    def read(reply: replies.Conclusions) -> tuple[asked.Insight, ...]:
        return tuple(asked.Insight(i.text, _cited(i.evidence, memories)) for i in reply.insights)

    return Form(replies.Conclusions, read, 500, slots)


def _invite(question: asked.Invite, share: float) -> Form[bool]:
    slots = _slots(
        question,
        _kept(question, share),
        share,
        habits=_short(f"{question.persona.lifestyle} {question.persona.daily_plan_req}", share),
        inviter=question.inviter,
        invitation=question.text,
        agenda=_outline(question.agenda, share),
        view=_view(question.view),
    )
    return Form(replies.Rsvp, lambda reply: reply.going, 30, slots)


def _weigh(question: asked.Weigh, share: float) -> Form[Opinion]:
    policy, held, points = question.policy, question.opinion, replies.OPINION_POINTS
    provisions = policy.provisions[: round(_PROVISIONS_SHOWN * share)]
    slots = _slots(
        question,
        _kept(question, share),
        share,
        title=policy.title,
        summary=_short(policy.summary, share),
        provisions=[_short(provision, share) for provision in provisions],
        group=question.persona.group,
        stake="" if question.stake is None else stake_in_words(question.stake),
        leaning=round(points * held.leaning),
        mood=round(points * held.mood),
        stance=None if held.stance is None else round(points * held.stance),
        lines=_transcript(question.lines, share),
    )

    def read(reply: replies.Position) -> Opinion:
        return Opinion(reply.leaning / points, reply.mood / points, reply.stance / points)

    return Form(replies.Position, read, 50, slots)


def _system(question: SystemQuestion, share: float) -> Form[Any]:
    options = question.key.shuffled(question.options, "options")
    takes_several = isinstance(question.by_rule, list)
    shown = () if takes_several else options  # The template's words are for a single choice.
    slots = _slots(question, _kept(question, share), share, request=question.prompt, options=shown)

    def read(reply: Any) -> Any:
        if isinstance(reply.answer, str) and not reply.answer.strip():
            raise BadReplyError("the answer is empty")
        if options and takes_several:
            return [pick(one, options) for one in reply.answer]
        return pick(reply.answer, options) if options else reply.answer

    limit = one_of(options)
    limit = {"items": limit, "maxItems": len(options)} if takes_several else limit
    return Form(question.reply_model, read, 250, slots, {"answer": limit} if options else {})


_FormOf = Callable[[Any, float], Form[Any]]
_TOWN_FORMS: dict[str, _FormOf] = {
    "plan": _plan,
    "break_down": _break_down,
    "react": _react,
    "speak": _speak,
    "debrief": _debrief,
    "rate": _rate,
    "focus": _focus,
    "reflect": _reflect,
    "invite": _invite,
    "weigh": _weigh,
    "system": _system,
}
"""By the question's kind, which also names its file: town_<kind>.txt."""


def town_forms(overrides: Mapping[str, str]) -> dict[str, _FormOf]:
    """Return the forms. A user's rating prompt without "worth_remembering" rates each memory."""
    own = overrides.get("town_rate.txt")
    rates_each = own is not None and "worth_remembering" not in own
    return _TOWN_FORMS | {"rate": _rate_each} if rates_each else _TOWN_FORMS
