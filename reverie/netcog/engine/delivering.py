"""How words, and the claims that they make, get from a speaker into the memories of others.

Talk and every other channel go through here, so exposure and the error labels hold for each.
"""

from collections.abc import Iterable, Sequence

from netcog.engine import stories
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening
from netcog.engine.world import World
from netcog.memory.records import Claim, Memory, citing_ties
from netcog.town.text.names import identified_in
from netcog.town.text.stated_ties import ties_told

PassedOn = dict[Claim, Memory]
"""Each claim, with the speaker's memory that it comes from."""


def deliver(
    world: World, speaker: Agent, audience: Sequence[Agent], text: str, channel: str
) -> None:
    """Pass words on outside a conversation, with any tie that they state and the speaker knows."""
    told = ties_told(text, world.roster, speaker=speaker.name)
    cites = citing_ties(world.streams[speaker.name].memories, told) if told else []
    identified = {speaker.name, *identified_in(text, world.roster)}
    passed_on = claims_in(world, speaker, text, cites, identified)
    event = world.log(
        EventKind.DELIVERY,
        speaker,
        channel=channel,
        to=[listener.name for listener in audience],
        text=text,
        claims=for_the_log(passed_on),
    )
    words = f'{speaker.name} said, by {channel.replace("_", " ")}: "{text}"'
    for listener in audience:
        hear(world, speaker, listener, words, passed_on, event=event, conversation=None)


def hear(
    world: World,
    speaker: Agent,
    listener: Agent,
    words: str,
    passed_on: PassedOn,
    *,
    event: int,
    conversation: int | None,
    addressee: str = "",
) -> None:
    """Store the words in the listener's memory. The speaker's own memory is never copied."""
    triple = (speaker.name, "told", addressee or listener.name)
    world.remember(listener, "told", Happening(event, words, triple, tuple(passed_on)))
    stories.hear(world, speaker, listener, passed_on, conversation=conversation, utterance=event)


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
