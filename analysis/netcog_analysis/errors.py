"""The one error type that both libraries raise for problems a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches

FEWER_FILES = "Raise the limit with 'ulimit -n 4096', or lower --jobs or --concurrency."


class NetcogError(Exception):
    """A problem with the input or the request. The message names the cause and the fix."""


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""
