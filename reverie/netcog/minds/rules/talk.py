"""Whom to approach, what to say, and what to make of it afterwards."""

from collections.abc import Sequence
from dataclasses import replace

from netcog.core.clock import minutes
from netcog.memory.records import Claim, Memory
from netcog.minds.rules import phrases
from netcog.minds.rules.routine import sociability_of
from netcog.minds.town_questions import Debrief, React, Reaction, Speak, Speech, Takeaway
from netcog.town.agenda import SLEEPING, Block, clip
from netcog.town.map.tiles import room_of, where
from netcog.town.text.names import listed

# The chance that someone of middling sociability approaches a close acquaintance when both are
# free. It sets how much the town talks, and is calibrated on that alone (docs/reference/minds.md).
_TALKATIVENESS = 0.8
_STRANGER_SHARE = 0.5
_WHILE_COMMITTED_SHARE = 0.5
_CROWD = 6
_SHORTEST_TALK = 4
_CHANCE_TO_END = 0.35
_CHANCE_TO_TELL = 0.7
_CHANCE_TO_INVITE = 0.25
_CHANCE_OF_FRESH_NEWS = 0.5
_CHANCE_TO_OPINE = 0.25


def familiarity(me: str, other: str, memories: Sequence[Memory]) -> float:
    """From 0 for a stranger toward 1, by the bonds and talks that come to mind."""
    shared = {
        claim.id: claim.kind
        for memory in memories
        for claim in memory.claims
        if set(claim.people) == {me, other} and claim.kind != "tie"
    }
    weight = sum(2 if kind == "bond" else 1 for kind in shared.values())
    return weight / (weight + 1)


def react(question: React) -> Reaction:
    me, key, current = question.persona, question.key, question.agenda[0]
    sociability = sociability_of(me)
    urge = _TALKATIVENESS * 2 * sociability * (_WHILE_COMMITTED_SHARE if current.fixed else 1)
    free = [person.name for person in question.in_view if person.approachable]
    # A draw for each person, so that one person's absence changes nobody else's luck.
    for name in key.shuffled(free, "glance"):
        closeness = familiarity(me.name, name, question.memories)
        if key.happens(urge * (_STRANGER_SHARE + (1 - _STRANGER_SHARE) * closeness), name):
            return Reaction(talk_to=name)
    is_crowded = len(question.in_view) >= _CROWD and room_of(current.place) != me.home
    if is_crowded and not current.fixed and key.happens(0.5 - sociability, "leave"):
        end = question.now + minutes(40)
        return Reaction(change=Block(question.now, end, "finding some quiet at home", me.home))
    return Reaction()


def speak(question: Speak) -> Speech:
    key, turn, partner = question.key, len(question.lines), listed(question.company)
    n_others = len(question.others)
    if turn < 2 + n_others:
        greetings = phrases.RETURNED_GREETINGS if turn else phrases.GREETINGS
        doing = question.agenda[0].activity
        return Speech(key.choose(greetings, "greeting").format(name=partner, doing=doing))
    is_done = turn + 1 >= _SHORTEST_TALK + 2 * n_others and key.happens(_CHANCE_TO_END, "end")
    if is_done or question.turns_left == 1:
        return Speech(key.choose(phrases.FAREWELLS, "farewell").format(name=partner), ends=True)
    fresh = [memory for memory in question.memories if memory.id in question.fresh]
    if fresh and key.happens(_CHANCE_OF_FRESH_NEWS, "fresh"):
        memory = key.choose(fresh, "news")
        news = (
            phrases.tell(claim, question.persona.name)
            for claim in memory.claims
            if claim.kind == "news"
        )
        return Speech(" ".join([key.choose(phrases.OPENERS, "opener"), *news]), cites=(memory.id,))
    view = question.view
    if view and key.happens(_CHANCE_TO_OPINE, "opine"):
        opinion = phrases.opine(view)
        if all(line.text != opinion for line in question.lines):
            return Speech(opinion)
    if key.happens(_CHANCE_TO_INVITE, "invite") and (outing := _outing_to_share(question)):
        text = phrases.INVITATION.format(
            doing=outing.activity, where=where(room_of(outing.place)), time=f"{outing.start:%H:%M}"
        )
        return Speech(text, proposal=outing)
    if key.happens(_CHANCE_TO_TELL, "tell") and (stories := _untold(question)):
        memory, claim = key.choose(stories, "story")
        opener = key.choose(phrases.OPENERS, "opener")
        return Speech(f"{opener} {phrases.tell(claim, question.persona.name)}", cites=(memory.id,))
    return Speech(key.choose(phrases.SMALL_TALK, "small talk"))


def _untold(question: Speak) -> list[tuple[Memory, Claim]]:
    """Retrieved claims that the listener is not part of, and has not just said or heard."""
    seen = {claim_id for line in question.lines for claim_id in line.claim_ids}
    seen.update(
        claim.id
        for memory in question.memories
        if memory.origin == "told" and memory.triple[0] in question.company
        for claim in memory.claims
    )
    stories = []
    for memory in question.memories:
        # Citing a memory passes on all it claims, so one that claims several things is left out.
        # A group's talk is the exception: only the pair that a line names is passed on.
        is_of_a_group = memory.origin in ("did", "saw", "talk")
        for claim in memory.claims if len(memory.claims) == 1 or is_of_a_group else ():
            is_theirs = not set(question.company).isdisjoint(claim.people)
            if not (claim.private or claim.id in seen or is_theirs):
                seen.add(claim.id)
                stories.append((memory, claim))
    return stories


def _outing_to_share(question: Speak) -> Block | None:
    if any(line.proposal for line in question.lines):
        return None
    public = {place.address for place in question.places if not place.residential}
    for block in question.agenda:
        is_later = block.start >= question.now + minutes(15)
        if is_later and room_of(block.place) in public and not (block.fixed or block.detail):
            return replace(block, end=min(block.end, block.start + minutes(60)))
    return None


def debrief(question: Debrief) -> Takeaway:
    me = question.persona
    has_news = any(line.claim_ids for line in question.lines)
    summary = "they swapped news" if has_news else "they passed the time of day"
    for line in question.lines:
        if line.proposal is None or line.speaker == me.name:
            continue
        clashes = clip(question.agenda, line.proposal.start, line.proposal.end)
        is_free = not any(block.fixed or block.activity == SLEEPING for block in clashes)
        keenness = sociability_of(me) * familiarity(me.name, line.speaker, question.memories)
        if is_free and question.key.happens(keenness, "accept"):
            visit = replace(line.proposal, activity="meeting up as arranged")
            return Takeaway(f"{summary} and agreed to meet at {visit.start:%H:%M}", visit)
    return Takeaway(summary)
