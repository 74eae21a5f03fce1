"""How many files this process may have open. On macOS the default is only 256."""

import sys
from contextlib import suppress

_PLENTY = 10_240
"""Also the most that macOS grants."""


def open_file_limit() -> int:
    """The limit, after raising it as far as is allowed and useful."""
    if sys.platform == "win32":
        return _PLENTY
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _PLENTY if hard == resource.RLIM_INFINITY else min(hard, _PLENTY)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        return wanted
    return soft
