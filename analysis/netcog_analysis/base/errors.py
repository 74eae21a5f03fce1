"""The one error type that both libraries raise for problems a user can fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

FEWER_FILES = "Raise the limit with 'ulimit -n 4096', or lower --jobs or --concurrency."


class NetcogError(Exception):
    """A problem with the input or the request. The message names the cause and the fix."""


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""


@contextmanager
def file_errors() -> Iterator[None]:
    """Turn a full disk, a locked file or a read-only folder into an error that names the fix."""
    try:
        yield
    except OSError as error:
        # A failed rename names the scratch file first and the real one second.
        path = error.filename2 or error.filename or "a file"
        raise NetcogError(
            f"Cannot use {path}: {error.strerror or error}. Check that the folder can be written "
            "to, that the disk has room, and that no other program has the file open."
        ) from error
