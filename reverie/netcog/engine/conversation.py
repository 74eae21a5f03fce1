"""A conversation from the approach to the memory of it, spoken one turn at a time."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine import delivering, opinions, overhearing, stories
from netcog.engine.act_effects import may_talk
from netcog.engine.journal import EventKind
from netcog.engine.perception import is_free
from netcog.engine.planning import change_plan, coming_up, follow_agenda
from netcog.engine.speaking import next_turn
from netcog.engine.state import Agent, Conversation, Happening
from netcog.engine.walking import set_route
from netcog.engine.world import World
from netcog.memory.records import Claim
from netcog.minds.town_questions import Debrief, Line, Reaction, Speak, Speech, Takeaway
from netcog.town.map.routes import find_route
from netcog.town.map.tiles import room_of, where
from netcog.town.text.names import identified_in, listed

_MEMORIES_OF_PARTNER = 6
_TILES_TO_JOIN = 4


def act_on_reaction(world: World, agent: Agent, reaction: Reaction) -> None:
    if reaction.change is not None:
        change_plan(world, agent, reaction.change)
    if reaction.talk_to is None:
        return
    # A minute has passed since the question, so the other may have left or been taken.
    other = world.state.agents[reaction.talk_to]
    if (
        is_free(agent)
        and is_free(other)
        and world.sightlines.sees(agent, other)
        and may_talk(world, agent.name, other.name)
    ):
        _approach(world, agent, other)


def keep_meetings(world: World) -> None:
    for pair in list(world.state.meetings):
        one, other = (world.state.agents[name] for name in pair)
        if is_free(one) and is_free(other) and may_talk(world, *pair):
            world.state.meetings.remove(pair)
            _approach(world, one, other)


def _approach(world: World, agent: Agent, other: Agent) -> None:
    route = find_route(world.town.map, agent.tile, other.tile) or []
    beside = route[-2] if len(route) > 1 else agent.tile
    # Stop one tile short, unless that tile is on the far side of a doorway.
    if world.town.map.room_at(beside) == other.room:
        route = route[:-1]
    world.state.talks[agent.name] = Conversation((agent.name, other.name))
    agent.talk = other.talk = agent.name
    set_route(world, other, [])
    set_route(world, agent, route)
    if not route:
        ask_for_line(world, agent)


def ask_for_line(world: World, speaker: Agent) -> None:
    talk = _talk_of(world, speaker)
    if talk.id is None and world.config.settings.group_size > 2:
        _draw_in_bystanders(world, talk)
    world.ask(next_turn(world, talk, speaker))


def _draw_in_bystanders(world: World, talk: Conversation) -> None:
    """Those who stand free beside the one approached take part, nearest first."""
    for one in world.sightlines.near(world.state.agents[talk.speakers[1]], _TILES_TO_JOIN):
        has_room = len(talk.speakers) < world.config.settings.group_size
        is_welcome = all(may_talk(world, name, one.name) for name in talk.speakers)
        if has_room and is_welcome and is_free(one) and not one.route:
            talk.speakers += (one.name,)
            one.talk = talk.speakers[0]


def say(world: World, speaker: Agent, question: Speak, speech: Speech) -> None:
    talk = _talk_of(world, speaker)
    if speech.text:
        if talk.id is None:
            _begin(world, talk)
        _speak(world, talk, speaker, speech)
    n_spoken, size = len(talk.lines), len(talk.speakers)
    # In a group, one goodbye does not end the talk before everyone has had a turn.
    is_too_soon = bool(speech.text) and size > 2 and n_spoken < size
    if (speech.ends and not is_too_soon) or question.turns_left == 1:
        _end(world, talk)
    else:
        ask_for_line(world, world.state.agents[talk.speakers[n_spoken % size]])


def _begin(world: World, talk: Conversation) -> None:
    state, (first, second, *others) = world.state, talk.speakers
    initiator = state.agents[first]
    state.n_conversations += 1
    talk.id = state.n_conversations
    event = world.log(
        EventKind.TALK_START,
        initiator,
        conversation=talk.id,
        partner=second,
        address=initiator.room,
        **({"others": others} if others else {}),
    )
    place = where(initiator.room)
    who = f"{listed(talk.speakers)} are talking" if others else f"{first} is talking with {second}"
    claims = (
        Claim(f"{event}.{number}" if others else str(event), "talked", pair, place, state.step)
        for number, pair in enumerate(combinations(talk.speakers, 2))
    )
    talk.sight = Happening(event, f"{who} {place}", (first, "chat with", second), tuple(claims))
    for name in talk.speakers:
        world.remember(state.agents[name], "did", talk.sight)
        state.stirred.append(name)


def _speak(world: World, talk: Conversation, speaker: Agent, speech: Speech) -> None:
    identified = {*talk.speakers, *identified_in(speech.text, world.roster)}
    passed_on = delivering.claims_in(world, speaker, speech.text, speech.cites, identified)
    if stories.is_hushed(world, speaker.name, passed_on):
        speech = Speech(delivering.IN_PLACE_OF_A_STORY, ends=speech.ends)
        identified, passed_on = set(talk.speakers), {}
    nearby = overhearing.within_earshot(world, speaker)
    event = world.log(
        EventKind.UTTERANCE,
        speaker,
        conversation=talk.id,
        text=speech.text,
        claims=delivering.for_the_log(passed_on),
        proposal=speech.proposal,
        **({"overheard_by": [one.name for one in nearby]} if nearby else {}),
    )
    claim_ids = tuple(claim.id for claim in passed_on)
    talk.lines.append(Line(speaker.name, speech.text, claim_ids, speech.proposal))
    company = talk.others_than(speaker.name)
    listeners = [world.state.agents[name] for name in company]
    for listener in listeners:
        if speech.proposal and (room := room_of(speech.proposal.place)) not in listener.known_rooms:
            listener.known_rooms.append(room)
    for one in nearby:
        overhearing.notice_talk(world, talk, one)
    # Small talk is left to the summary of the conversation.
    if passed_on or speech.proposal or identified.difference(talk.speakers):
        words = f'{speaker.name} told {listed(company)}: "{speech.text}"'
        hear = partial(delivering.hear, world, speaker, event=event, conversation=talk.id)
        for listener in listeners:
            hear(listener, words, passed_on)
        for one in nearby:
            hear(one, f"{overhearing.PREFIX}{words}", passed_on, addressee=company[0])


def _end(world: World, talk: Conversation) -> None:
    state = world.state
    speakers = [state.agents[name] for name in talk.speakers]
    del state.talks[talk.speakers[0]]
    if talk.id is not None:
        world.log(EventKind.TALK_END, speakers[0], conversation=talk.id)
        for one, other in combinations(speakers, 2):
            opinions.exchange(world, one, other, talk.lines)
    cooldown = world.config.settings.talk_cooldown_minutes * STEPS_PER_MINUTE
    for agent in speakers:
        company = talk.others_than(agent.name)
        agent.talk = None
        state.stirred.append(agent.name)
        follow_agenda(world, agent)
        if talk.id is not None:
            agent.leave_alone_until |= dict.fromkeys(company, state.step + cooldown)
            question = Debrief(
                **world.asking(agent, "debrief"),
                memories=world.recall(agent, *company, each=_MEMORIES_OF_PARTNER),
                places=world.known_places(agent),
                agenda=coming_up(world, agent),
                partner=company[0],
                others=company[1:],
                lines=tuple(talk.lines),
            )
            world.ask(question, about=talk.sight)


def keep_takeaway(
    world: World, agent: Agent, company: Sequence[str], talk: Happening, takeaway: Takeaway
) -> None:
    text = f"{agent.name} talked with {listed(company)} {talk.claims[0].detail}"
    if takeaway.summary:
        text = f"{text}: {takeaway.summary}"
    triple = (agent.name, "chat with", company[0])
    world.remember(agent, "talk", Happening(talk.event, text, triple, talk.claims))
    if takeaway.change is not None:
        change_plan(world, agent, takeaway.change)


def _talk_of(world: World, agent: Agent) -> Conversation:
    assert agent.talk is not None, f"{agent.name} is in no conversation"
    return world.state.talks[agent.talk]
