"""What a speaker has in mind when it is their turn."""

from collections.abc import Iterable

from netcog.engine import stories
from netcog.engine.planning import coming_up
from netcog.engine.state import Agent, Conversation, InMind
from netcog.engine.world import World
from netcog.memory.records import Memory
from netcog.minds.town_questions import Speak
from netcog.town.text.relations import named_in

_MEMORIES_PER_QUERY = 6
_MEMORIES_PER_LINE = 2
_ABSENT_PEOPLE = 3
_RECENT_MEMORIES = 100


def next_turn(world: World, talk: Conversation, speaker: Agent) -> Speak:
    """A speaker's next question. It has the transcript, so those lines are not retrieved."""
    company, stream = talk.others_than(speaker.name), world.streams[speaker.name]
    fresh = stories.on_mind(world, speaker, company)
    if speaker.name not in talk.in_mind:
        talk.in_mind[speaker.name] = _bring_to_mind(world, talk, speaker, fresh)
    in_mind = talk.in_mind[speaker.name]
    prompted = list(fresh)
    if talk.lines:
        heard = talk.lines[-1].text
        found = world.recall(speaker, heard, each=_MEMORIES_PER_LINE, up_to=in_mind.n_earlier)
        prompted += _speakable(world, talk, found)
    ids = tuple(dict.fromkeys([*in_mind.memories, *(memory.id for memory in prompted)]))
    return Speak(
        **world.asking(speaker, "speak"),
        memories=tuple(stream[memory_id] for memory_id in ids),
        prompted=ids[len(in_mind.memories) :],
        fresh=tuple(memory.id for memory in fresh),
        view=world.view_of(speaker),
        places=world.known_places(speaker),
        agenda=in_mind.agenda,
        partner=company[0],
        others=company[1:],
        address=speaker.room,
        lines=tuple(talk.lines),
        turns_left=world.config.settings.max_turns - len(talk.lines),
    )


def _bring_to_mind(
    world: World, talk: Conversation, speaker: Agent, fresh: tuple[Memory, ...]
) -> InMind:
    n_earlier = _count_before(talk, world.streams[speaker.name].memories)
    queries = (
        *talk.others_than(speaker.name),
        f"news that {speaker.name} has, and who has been talking with whom",
    )
    found = world.recall(speaker, *queries, each=_MEMORIES_PER_QUERY, up_to=n_earlier)
    of_others = _of_absent_people(world, talk, speaker, n_earlier)
    memories = [*fresh, *_speakable(world, talk, [*found, *of_others])]
    # The same sight twice would take two slots.
    ids = {memory.text: memory.id for memory in memories}.values()
    return InMind(tuple(ids), coming_up(world, speaker), n_earlier)


def _count_before(talk: Conversation, memories: list[Memory]) -> int:
    """Each speaker remembers that the conversation has begun, before any line of it."""
    if talk.sight is None:
        return len(memories)
    begun = (one for one in reversed(memories) if one.event == talk.sight.event)
    return next(one.id - 1 for one in begun if one.origin == "did")


def _of_absent_people(
    world: World, talk: Conversation, speaker: Agent, n_earlier: int
) -> list[Memory]:
    """For each of the last few people met, seen or thought of, the most important memory."""
    stream = world.streams[speaker.name]
    importance = stream.columns["importance"]
    best: dict[str, Memory] = {}
    for memory in reversed(stream.memories[max(n_earlier - _RECENT_MEMORIES, 0) : n_earlier]):
        subject, _, object_ = memory.triple
        for name in (subject, object_):
            if name in world.residents and name not in talk.speakers:
                rival = best.setdefault(name, memory)
                if importance[memory.id - 1] > importance[rival.id - 1]:
                    best[name] = memory
    chosen = list(best.values())[:_ABSENT_PEOPLE]
    world.mark_accessed(speaker, [memory.id for memory in chosen])
    return chosen


def _speakable(world: World, talk: Conversation, memories: Iterable[Memory]) -> list[Memory]:
    has_gossip = world.config.settings.gossip
    return [memory for memory in memories if has_gossip or not _is_gossip(world, talk, memory)]


def _is_gossip(world: World, talk: Conversation, memory: Memory) -> bool:
    kinds = {claim.kind for claim in memory.claims}
    about = {name for claim in memory.claims for name in claim.people}
    about.update(named_in(memory.text, world.roster))
    return kinds != {"news"} and not about.issubset(talk.speakers)
