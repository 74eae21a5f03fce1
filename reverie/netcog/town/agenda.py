"""A plan as a sequence of timed blocks, and the ways to edit one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

SLEEPING = "sleeping"


@dataclass(frozen=True, slots=True)
class Block:
    start: datetime
    end: datetime
    activity: str
    """Completes "<name> is ...". Exactly `SLEEPING` means asleep."""
    place: str
    """A room or object address."""
    fixed: bool = False
    """Whether the block is a commitment, such as a shift or a class."""
    detail: str = ""
    """Set on the short actions that a block is broken into."""

    @property
    def description(self) -> str:
        return f"{self.activity} ({self.detail})" if self.detail else self.activity


def clip(blocks: Iterable[Block], start: datetime, end: datetime) -> list[Block]:
    """The parts of the blocks that lie between two times."""
    return [
        block
        if start <= block.start and block.end <= end
        else replace(block, start=max(block.start, start), end=min(block.end, end))
        for block in blocks
        if max(block.start, start) < min(block.end, end)
    ]


def overlay(agenda: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """The agenda with a gapless run of blocks in place of whatever was planned for that time."""
    if not blocks:
        return list(agenda)
    before = clip(agenda, datetime.min, blocks[0].start)
    return [*before, *blocks, *clip(agenda, blocks[-1].end, datetime.max)]


def refine(agenda: Sequence[Block], whole: Block, actions: Sequence[Block]) -> list[Block]:
    """Replace a block with its short actions, wherever that block is still in the agenda."""
    refined = list(agenda)
    for block in clip(agenda, whole.start, whole.end):
        if (block.description, block.place) == (whole.description, whole.place):
            refined = overlay(refined, clip(actions, block.start, block.end))
    return refined
