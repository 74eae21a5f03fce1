"""Signs that a folder has lost something, though each of its files can be read."""

from collections.abc import Iterator
from datetime import timedelta

from netcog.core.clock import LONG_TIME
from netcog.store.smallville import files
from netcog.store.smallville.saved import SavedRun
from netcog.store.storage import SMALLVILLE_META
from netcog.town.text.relations import fold

_MOST_SHOWN = 10


def doubts_about(saved: SavedRun) -> list[str]:
    """List signs of lost data. They are only warnings, since the edits may be deliberate."""
    found = [*_left_out(saved), *_lost_memories(saved), *_saved_apart(saved)]
    more = len(found) - _MOST_SHOWN
    return [*found[:_MOST_SHOWN], f"There are {more:,} more like these."] if more > 1 else found


def _left_out(saved: SavedRun) -> Iterator[str]:
    listed = set(map(fold, saved.meta.persona_names))
    for memory in sorted(saved.folder.glob("personas/*/bootstrap_memory")):
        if fold(name := memory.parent.name) not in listed:
            yield (
                f"personas/{name} is left out, with their conversations, "
                f"because {SMALLVILLE_META} does not list them."
            )


def _lost_memories(saved: SavedRun) -> Iterator[str]:
    """Warn of gaps in Smallville's node numbers, and of agents with no memories at all."""
    for name, nodes in saved.nodes.items():
        path = files.associative_file(saved.folder, name, "nodes").relative_to(saved.folder)
        last = max((node.node_count for node in nodes.values()), default=0)
        if last > len(nodes):
            yield f"{path.as_posix()} lacks {last - len(nodes):,} of its {last:,} numbered nodes."
        elif not nodes and saved.meta.step:
            yield f"{path.as_posix()} is empty, so {name} remembers nothing."


def _saved_apart(saved: SavedRun) -> Iterator[str]:
    """Warn of people saved at another time than the clock, as happens after a crash."""
    now, one_step = saved.meta.curr_time, timedelta(seconds=saved.meta.sec_per_step)
    for name, scratch in saved.scratches.items():
        if now and scratch.curr_time and abs(now - scratch.curr_time) > one_step:
            yield (
                f"personas/{name} was saved at {scratch.curr_time:{LONG_TIME}}, but "
                f"{SMALLVILLE_META} at {now:{LONG_TIME}}. The run goes on from the second, so "
                "their memories may not match it."
            )
