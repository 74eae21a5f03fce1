"""A conversation from the approach to the memory of it, spoken one turn at a time."""

from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine import delivering, opinions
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
from netcog.town.text.names import identified_in

_MEMORIES_OF_PARTNER = 6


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
    world.ask(next_turn(world, _talk_of(world, speaker), speaker))


def say(world: World, speaker: Agent, question: Speak, speech: Speech) -> None:
    talk = _talk_of(world, speaker)
    listener = world.state.agents[question.partner]
    if speech.text:
        if talk.id is None:
            _begin(world, talk, speaker, listener)
        _speak(world, talk, speaker, listener, speech)
    if speech.ends or question.turns_left == 1:
        _end(world, talk)
    else:
        ask_for_line(world, listener)


def _begin(world: World, talk: Conversation, initiator: Agent, partner: Agent) -> None:
    state, place = world.state, where(initiator.room)
    state.n_conversations += 1
    talk.id = state.n_conversations
    event = world.log(
        EventKind.TALK_START,
        initiator,
        conversation=talk.id,
        partner=partner.name,
        address=initiator.room,
    )
    talk.sight = Happening(
        event,
        f"{initiator.name} is talking with {partner.name} {place}",
        (initiator.name, "chat with", partner.name),
        (Claim(str(event), "talked", talk.speakers, place, state.step),),
    )
    for agent in (initiator, partner):
        world.remember(agent, "did", talk.sight)
        state.stirred.append(agent.name)


def _speak(
    world: World, talk: Conversation, speaker: Agent, listener: Agent, speech: Speech
) -> None:
    identified = {*talk.speakers, *identified_in(speech.text, world.roster)}
    passed_on = delivering.claims_in(world, speaker, speech.text, speech.cites, identified)
    event = world.log(
        EventKind.UTTERANCE,
        speaker,
        conversation=talk.id,
        text=speech.text,
        claims=delivering.for_the_log(passed_on),
        proposal=speech.proposal,
    )
    claim_ids = tuple(claim.id for claim in passed_on)
    talk.lines.append(Line(speaker.name, speech.text, claim_ids, speech.proposal))
    if speech.proposal and (room := room_of(speech.proposal.place)) not in listener.known_rooms:
        listener.known_rooms.append(room)
    # Small talk is left to the summary of the conversation.
    if passed_on or speech.proposal or identified.difference(talk.speakers):
        words = f'{speaker.name} told {listener.name}: "{speech.text}"'
        delivering.hear(
            world, speaker, listener, words, passed_on, event=event, conversation=talk.id
        )


def _end(world: World, talk: Conversation) -> None:
    state = world.state
    speakers = [state.agents[name] for name in talk.speakers]
    del state.talks[talk.speakers[0]]
    if talk.id is not None:
        world.log(EventKind.TALK_END, speakers[0], conversation=talk.id)
        opinions.exchange(world, speakers[0], speakers[1], talk.lines)
    cooldown = world.config.settings.talk_cooldown_minutes * STEPS_PER_MINUTE
    for agent in speakers:
        partner = talk.partner_of(agent.name)
        agent.talk = None
        state.stirred.append(agent.name)
        follow_agenda(world, agent)
        if talk.id is not None:
            agent.leave_alone_until[partner] = state.step + cooldown
            question = Debrief(
                **world.asking(agent, "debrief"),
                memories=world.recall(agent, partner, each=_MEMORIES_OF_PARTNER),
                places=world.known_places(agent),
                agenda=coming_up(world, agent),
                partner=partner,
                lines=tuple(talk.lines),
            )
            world.ask(question, about=talk.sight)


def keep_takeaway(
    world: World, agent: Agent, partner: str, talk: Happening, takeaway: Takeaway
) -> None:
    text = f"{agent.name} talked with {partner} {talk.claims[0].detail}"
    if takeaway.summary:
        text = f"{text}: {takeaway.summary}"
    triple = (agent.name, "chat with", partner)
    world.remember(agent, "talk", Happening(talk.event, text, triple, talk.claims))
    if takeaway.change is not None:
        change_plan(world, agent, takeaway.change)


def _talk_of(world: World, agent: Agent) -> Conversation:
    assert agent.talk is not None, f"{agent.name} is in no conversation"
    return world.state.talks[agent.talk]
