"""Identifying distinct conversations, which Smallville stores many times and with no id."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

from netcog.core.clock import STEPS_PER_HOUR, STEPS_PER_MINUTE
from netcog.minds.town_questions import Line
from netcog.store.smallville.files import CHAT_WITH, Node, Transcript
from netcog.store.smallville.saved import SavedRun

_CHARACTERS_A_MINUTE = 240
# An onlooker whose turn comes later in a step stores a talk before its speakers do.
_SEEN_EARLY_BY = STEPS_PER_MINUTE
_SEEN_LATE_BY = STEPS_PER_HOUR

NodeId = tuple[str, str]
"""A memory node's owner and key."""


@dataclass(eq=False)
class Chat:
    speakers: tuple[str, str]
    """The first to speak comes first."""
    lines: tuple[Line, ...]
    start: int
    end: int
    remembered_by: set[str] = field(default_factory=set)
    is_under_way: bool = False


class Talks:
    """The same pair with the same transcript is one conversation.

    Only movement files that show it ending and beginning again can make it two.
    """

    def __init__(self, saved: SavedRun, steps: dict[NodeId, int]) -> None:
        self._saved, self._last = saved, saved.meta.last_step
        self._alike: dict[object, list[Chat]] = defaultdict(list)
        self._by_pair: dict[frozenset[str], list[Chat]] = defaultdict(list)
        self.of_node: dict[NodeId, Chat] = {}
        """The conversation behind each chat node, and each event of someone seen chatting."""
        for spell in saved.frames.spells:
            if len(spell.people) == 2:
                self._add(spell.people, spell.transcript, "", spell.first).end = spell.last
        for id_, pair, node in sorted(self._chat_nodes("chat"), key=lambda one: steps[one[0]]):
            self.of_node[id_] = self._find(pair, node.transcript, node.description, steps[id_])
            self.of_node[id_].remembered_by.add(id_[0])
        for name, scratch in saved.scratches.items():
            if scratch.chat and self._is_pair(pair := (name, scratch.chatting_with)):
                began = saved.meta.clock.step_at(scratch.act_start_time or saved.town.start)
                chat = self._find(pair, scratch.chat, "", self._last, began)
                chat.end, chat.is_under_way = self._last, True
        for id_, pair, _ in self._chat_nodes("event"):
            seen = self.latest(pair, steps[id_] + _SEEN_EARLY_BY)
            if seen and steps[id_] <= seen.end + _SEEN_LATE_BY:
                self.of_node[id_], seen.start = seen, min(seen.start, steps[id_])
        found = (chat for chats in self._by_pair.values() for chat in chats)
        self.chats = sorted(found, key=lambda chat: (chat.start, chat.speakers))
        self._end_each_before_the_next()

    def latest(self, pair: tuple[str, ...], step: int) -> Chat | None:
        begun = (chat for chat in self._by_pair.get(frozenset(pair), ()) if chat.start <= step)
        return max(begun, key=lambda chat: chat.start, default=None)

    def _chat_nodes(self, kind: str) -> Iterator[tuple[NodeId, tuple[str, str], Node]]:
        for name, nodes in self._saved.nodes.items():
            for key, node in nodes.items():
                is_chat = node.type == kind and (kind == "chat" or node.predicate == CHAT_WITH)
                if is_chat and self._is_pair(pair := (node.subject, node.object)):
                    yield (name, key), pair, node

    def _is_pair(self, names: tuple[str, str]) -> bool:
        return names[0] != names[1] and all(name in self._saved.scratches for name in names)

    def _find(
        self, pair: tuple[str, str], said: Transcript, summary: str, step: int, began: int = -1
    ) -> Chat:
        """Find the conversation that someone had in mind at a step, or add a new one."""
        alike = self._alike[_identity(pair, said, summary)]
        if not alike:
            return self._add(pair, said, summary, began if 0 <= began < step else step)
        chat = next((chat for chat in reversed(alike) if chat.start <= step), alike[0])
        chat.start = min(chat.start, step)
        return chat

    def _add(self, pair: tuple[str, ...], said: Transcript, summary: str, step: int) -> Chat:
        lines: list[Line] = []
        for label, text in said:
            # A speaker may be given by first name. An unrecognised label means whoever's turn it
            # is.
            named = [name for name in pair if name == label or name.startswith(f"{label} ")]
            whose_turn = pair[bool(lines) and lines[-1].speaker == pair[0]]
            speaker = label if label in pair else named[0] if len(named) == 1 else whose_turn
            lines.append(Line(speaker, text))
        first, second = pair[::-1] if lines and lines[0].speaker == pair[1] else pair
        length = ceil(sum(len(text) for _, text in said) / _CHARACTERS_A_MINUTE) * STEPS_PER_MINUTE
        chat = Chat((first, second), tuple(lines), step, min(step + length, self._last))
        self._alike[_identity(pair, said, summary)].append(chat)
        self._by_pair[frozenset(pair)].append(chat)
        return chat

    def _end_each_before_the_next(self) -> None:
        current: dict[str, Chat] = {}
        for chat in self.chats:
            for name in chat.speakers:
                if earlier := current.get(name):
                    earlier.end = max(min(earlier.end, chat.start - 1), earlier.start)
                current[name] = chat


def _identity(pair: tuple[str, ...], said: Transcript, summary: str) -> object:
    return frozenset(pair), tuple(text for _, text in said) or summary
