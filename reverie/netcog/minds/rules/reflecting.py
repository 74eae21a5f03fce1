"""Rating the importance of memories, and reflecting on them."""

from collections import Counter, defaultdict

from netcog.memory.records import Memory, Origin
from netcog.minds.town_questions import MOST_TOPICS, Focus, Insight, Rate, Reflect

_IMPORTANCE: dict[Origin, int] = {
    "did": 1,
    "saw": 2,
    "plan": 3,
    "told": 3,
    "talk": 4,
    "history": 4,
    "reflection": 4,
}
_FOR_A_CLAIM = 2
_MOST_INSIGHTS = 5
_ENOUGH_TALKS = 2
_ENOUGH_SIGHTINGS = 3


def rate(question: Rate) -> tuple[int, ...]:
    """Routine matters least; anything that says who is tied to whom, or is news, matters more."""
    return tuple(
        _IMPORTANCE[memory.origin] + _FOR_A_CLAIM * bool(memory.claims)
        for memory in question.memories
    )


def focus(question: Focus) -> tuple[str, ...]:
    mentions = Counter(
        name
        for memory in question.memories
        for name in (memory.triple[0], *(p for claim in memory.claims for p in claim.people))
        if name != question.persona.name
    )
    return tuple(f"What has {name} been up to?" for name, _ in mentions.most_common(MOST_TOPICS))


def reflect(question: Reflect) -> tuple[Insight, ...]:
    """Notice pairs who keep talking and people who keep turning up, unless already noticed."""
    talks: dict[str, dict[str, Memory]] = defaultdict(dict)
    sightings: dict[str, list[Memory]] = defaultdict(list)
    for memory in question.memories:
        if memory.origin == "reflection":
            continue
        for claim in memory.claims:
            if claim.kind == "talked":
                pair = " and ".join(sorted(claim.people))
                talks[f"{pair} keep finding time to talk"].setdefault(claim.id, memory)
        if memory.origin == "saw" and not memory.claims:
            sightings[f"{memory.triple[0]} is often {memory.triple[2]}"].append(memory)
    patterns = [
        *((text, [*by.values()]) for text, by in talks.items() if len(by) >= _ENOUGH_TALKS),
        *((text, seen) for text, seen in sightings.items() if len(seen) >= _ENOUGH_SIGHTINGS),
    ]
    known = {memory.text for memory in question.memories}
    return tuple(
        Insight(text, tuple(memory.id for memory in evidence))
        for text, evidence in patterns
        if text not in known
    )[:_MOST_INSIGHTS]
