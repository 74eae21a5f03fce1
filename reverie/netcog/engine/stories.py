"""Stories: the news, gatherings and policies whose travels are followed.

Someone comes to know one in two ways only: it is planted in them, or a line that they hear passes
it on. Both go through `_learn`, so the log has every knower's source.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening, Heard, Story, StoryKind
from netcog.engine.world import World
from netcog.memory.records import Claim, Memory, Origin
from netcog.town.agenda import Block
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.spelling import UNSPACED

POLICY_LABEL = "policy"
MOST_STORIES = 50
_LABEL = re.compile(r"[a-z][a-z0-9_]{0,29}")
_MOST_ON_MIND = 3
_STEM_LENGTH = 5
_SHARE_IF_CITED, _SHARE_IF_NOT = 0.5, 0.75


def check_label(label: str) -> None:
    if not _LABEL.fullmatch(label):
        raise NetcogError(
            f"'{label}' cannot be a label. Use up to 30 of a to z, 0 to 9 and '_', a letter first."
        )
    if re.fullmatch(rf"{POLICY_LABEL}|protest\d*|acquaintance", label):
        raise NetcogError(f"The label '{label}' is one of netcog's own. Choose another.")


def check_room_for(stories: Mapping[str, Story], label: str) -> None:
    if label in stories:
        raise NetcogError(
            f"The label '{label}' is taken. Choose another. "
            f"It stands for: {stories[label].claim.detail}"
        )
    if sum(story.kind != "protest" for story in stories.values()) >= MOST_STORIES:
        raise NetcogError(
            f"A run can follow {MOST_STORIES} stories. Fork an earlier step for more."
        )


def begin(
    world: World, label: str, kind: StoryKind, text: str, *, gist: str, block: Block | None = None
) -> Story:
    """Find the story with this label, or create it."""
    state = world.state
    if label not in state.stories:
        when = {"room": block.place, "start": block.start, "end": block.end} if block else {}
        event = world.log(EventKind.STORY, None, label=label, type=kind, text=text, **when)
        claim = Claim(str(event), "news", (), text, state.step)
        state.stories[label] = Story(label, kind, claim, gist, block)
    return state.stories[label]


def plant(
    world: World,
    story: Story,
    names: Iterable[str],
    event: int,
    origin: Origin = "history",
    also: Iterable[Claim] = (),
) -> None:
    """Make these agents sources of the story, unless they know it. It may `also` claim a tie."""
    claims = (story.claim, *also)
    for agent in (world.state.agents[name] for name in names):
        if story.label not in agent.heard:
            triple = (agent.name, "has news", story.label)
            world.remember(agent, origin, Happening(event, story.claim.detail, triple, claims))
            _learn(world, agent, story, source=None)


def hear(
    world: World, speaker: Agent, listener: Agent, claims: Iterable[Claim], **where: object
) -> None:
    """Record the stories among these claims. Call it just after the listener stores the line."""
    ids = {claim.id for claim in claims}
    for label, heard in speaker.heard.items():
        if (story := world.state.stories[label]).claim.id not in ids:
            continue
        if label not in listener.heard:
            _learn(world, listener, story, source=speaker.name, **where)
        for one, other in ((heard, listener), (listener.heard[label], speaker)):
            if other.name not in one.shared_with:
                one.shared_with.append(other.name)


def _learn(world: World, agent: Agent, story: Story, source: str | None, **where: object) -> None:
    """Record that the agent has heard this story. Call it just after storing the memory of it."""
    agent.heard[story.label] = Heard(len(world.streams[agent.name]), source)
    world.log(EventKind.HEARD, agent, story=story.label, source=source, **where)
    if story.kind != "news":
        world.state.to_consider.append((agent.name, story.label))


def on_mind(world: World, speaker: Agent, listeners: Iterable[str]) -> tuple[Memory, ...]:
    """The speaker's newest stories, for the prompt. Small talk would push them out of retrieval."""
    fresh = [
        world.streams[speaker.name][heard.memory]
        for story, heard in _known(world, speaker)
        if not set(listeners).issubset(heard.shared_with) and not story.is_over(world.now)
        if world.hushed != (speaker.name, story.label)
    ]
    return tuple({memory.id: memory for memory in fresh[::-1][:_MOST_ON_MIND]}.values())


def is_hushed(world: World, teller: str, claims: Iterable[Claim]) -> bool:
    """Whether these claims tell a story that the teller is kept from passing on."""
    if world.hushed is None or world.hushed[0] != teller:
        return False
    return world.state.stories[world.hushed[1]].claim in claims


def newest(world: World, agent: Agent) -> list[Memory]:
    """The memories of the agent's newest stories that are not over."""
    current = (heard for story, heard in _known(world, agent) if not story.is_over(world.now))
    ids = dict.fromkeys(heard.memory for heard in current)
    return [world.streams[agent.name][id_] for id_ in [*ids][::-1][:_MOST_ON_MIND]]


def told_in(world: World, speaker: Agent, line: str, cited: set[str]) -> dict[Claim, Memory]:
    """The speaker's stories that a line tells. A model may well tell one without citing it."""
    return {
        story.claim: world.streams[speaker.name][heard.memory]
        for story, heard in _known(world, speaker)
        if says(line, story.gist, [speaker.name], is_cited=story.claim.id in cited)
        and (story.claim.id in cited or not story.is_over(world.now))
    }


def says(line: str, gist: str, implied: Iterable[str], *, is_cited: bool = True) -> bool:
    """Whether a line has enough of the gist's long words. The `implied` names are not counted."""
    wanted = _stems(gist) - _stems(" ".join(implied))
    if not wanted or (len(wanted) == 1 and not is_cited):  # "Party" alone could be any party.
        return is_cited
    return len(wanted & _stems(line)) / len(wanted) >= (
        _SHARE_IF_CITED if is_cited else _SHARE_IF_NOT
    )


def _stems(text: str) -> set[str]:
    """In a script without spaces, each two neighbouring characters count as a word."""
    words = re.findall(rf"[^\W{UNSPACED}]{{4,}}", text.casefold())
    return {
        *(word[:_STEM_LENGTH] for word in words),
        *re.findall(rf"(?=([{UNSPACED}]{{2}}))", text),
    }


def _known(world: World, agent: Agent) -> Iterator[tuple[Story, Heard]]:
    return ((world.state.stories[label], heard) for label, heard in agent.heard.items())
