"""Writing to the terminal. Names and speech come from users and models, so they stay plain text."""

import errno
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from netcog_analysis.base.errors import FEWER_FILES
from netcog_analysis.base.output import escape_controls, spelt_out

if TYPE_CHECKING:
    from rich.progress import Progress

# Beside control characters, these can overwrite a line or reorder it.
_MOVING = re.compile("[\r\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _MOVING.sub(spelt_out, escape_controls(text))


def say(text: str = "") -> None:
    print(plain(text), flush=True)


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def report_error(error: Exception) -> None:
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        fix = (
            FEWER_FILES if error.errno == errno.EMFILE else "Check the path, permissions and disk."
        )
        warn(f"Error: {error.strerror or error}{place}. {fix}")
    else:
        warn(f"Error: {error}")


@contextmanager
def show_warnings() -> Iterator[None]:
    """Print what the library logs, through the same filter as everything else."""
    logger, handler = logging.getLogger("netcog"), _Notes()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(f"Note: {record.getMessage()}")


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.4f}"


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never wrapped or cut, so that names can be copied and searched."""
    from rich.cells import cell_len

    table = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        padded = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        say("  ".join(padded).rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total). The bar is drawn only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with rich_progress() as bar:
        task = bar.add_task(plain(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def rich_progress(*, with_counts: bool = True) -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn() if with_counts else progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
