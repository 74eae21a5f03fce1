"""How words, and the claims that they make, get from a speaker into the memories of others.

Talk and every other channel go through here, so exposure and the error labels hold for each.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from netcog.engine import opinions, stories
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening
from netcog.engine.world import World
from netcog.memory.records import Claim, Memory, Tie, citing_ties, claim_of
from netcog.town.policy import Opinion
from netcog.town.text.names import identified_in
from netcog.town.text.stated_ties import ties_told

PassedOn = dict[Claim, Memory]
"""Each claim, with the speaker's memory that it comes from."""
IN_PLACE_OF_A_STORY = "Anyway, how is the day going?"
"""What a hushed speaker says, so that the words themselves give nothing away."""


@dataclass(frozen=True, slots=True)
class Message:
    """Words on a channel, with what they passed on when they were written."""

    event: int
    speaker: str
    channel: str
    text: str
    claims: tuple[Claim, ...] = ()
    opinion: Opinion | None = None
    """The speaker's at the time, if the town has opinions."""


def compose(world: World, speaker: Agent, text: str, channel: str) -> Message:
    """Log words outside a conversation, with any tie that they state and the speaker knows."""
    told = ties_told(text, world.roster, speaker=speaker.name)
    cites = citing_ties(world.streams[speaker.name].memories, told) if told else []
    identified = {speaker.name, *identified_in(text, world.roster)}
    passed_on = claims_in(world, speaker, text, cites, identified)
    if stories.is_hushed(world, speaker.name, passed_on):
        text, passed_on = IN_PLACE_OF_A_STORY, {}
    event = world.log(
        EventKind.DELIVERY, speaker, channel=channel, text=text, claims=for_the_log(passed_on)
    )
    return Message(event, speaker.name, channel, text, tuple(passed_on), speaker.opinion)


def show(
    world: World, reader: Agent, message: Message, source: Agent, heading: str, ties: Sequence[Tie]
) -> None:
    """Have an agent read a message. `source` is its speaker, or whoever passed it on."""
    if source.name != message.speaker and stories.is_hushed(world, source.name, message.claims):
        return
    seen = {"ties": ties} if ties else {}
    event = world.log(EventKind.READ, reader, message=message.event, source=source.name, **seen)
    claims = (*message.claims, *claims_of(world, event, ties))
    words = f'{heading}: "{message.text}"'
    hear(world, source, reader, words, claims, event=message.event, channel=message.channel)
    opinions.after_reading(world, reader, message.opinion, message.claims, message.channel)


def notice(world: World, agent: Agent, text: str, ties: Sequence[Tie], channel: str) -> None:
    """Store what a system lets an agent know, in the system's words and not a speaker's."""
    event = world.log(EventKind.NOTICE, agent, channel=channel, text=text, ties=ties)
    what = Happening(event, text, (agent.name, "used", channel), claims_of(world, event, ties))
    world.remember(agent, "saw" if ties else "did", what)


def claims_of(world: World, event: int, ties: Sequence[Tie]) -> tuple[Claim, ...]:
    return tuple(claim_of(tie, f"{event}.{at}", world.state.step) for at, tie in enumerate(ties))


def hear(
    world: World,
    speaker: Agent,
    listener: Agent,
    words: str,
    claims: Collection[Claim],
    *,
    event: int,
    addressee: str = "",
    **where: object,
) -> None:
    """Store the words in the listener's memory. The speaker's own memory is never copied.

    `where` is the `conversation` or the `channel`.
    """
    triple = (speaker.name, "told", addressee or listener.name)
    world.remember(listener, "told", Happening(event, words, triple, tuple(claims)))
    stories.hear(world, speaker, listener, claims, **where, utterance=event)


def claims_in(
    world: World, speaker: Agent, text: str, cites: Iterable[int], identified: set[str]
) -> PassedOn:
    """The cited claims that the text really makes. A citation alone passes nothing on.

    The text must name any third party to a claim, and say most of a piece of news. A private
    claim never travels as data: whoever is told a secret has only the words.
    """
    memories = (world.streams[speaker.name][memory_id] for memory_id in cites)
    cited = {claim: memory for memory in memories for claim in memory.claims}
    followed = {world.state.stories[label].claim for label in speaker.heard}
    return stories.told_in(world, speaker, text, {claim.id for claim in cited}) | {
        claim: memory
        for claim, memory in cited.items()
        if not (claim.private or claim in followed)
        and identified.issuperset(claim.people)
        and (claim.kind != "news" or stories.says(text, claim.detail, claim.people))
    }


def for_the_log(passed_on: PassedOn) -> list[dict[str, object]]:
    return [
        {"claim": claim, "memory": memory.id, "source_event": memory.event}
        for claim, memory in passed_on.items()
    ]
