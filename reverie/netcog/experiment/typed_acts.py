"""Acts as they are typed, at the prompt and in a scripted protocol's `do`."""

import shlex
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from netcog.engine.acts import Gather, Tell
from netcog.experiment import acts
from netcog.world.town import Town
from netcog_analysis.errors import NetcogError

_TELL_USAGE = (
    'Write: tell "NAME" "TEXT", with more names or groups before the text, or tell --all "TEXT"'
)
_GATHER_USAGE = (
    'Write: gather "HOST" "WHAT" --place "PLACE" --time "day 2 17:00", and perhaps --minutes N'
)
_ANNOUNCE_USAGE = 'Write: announce "SCENARIO.toml", and then any names or groups, each in quotes'


def telling_of(town: Town, words: Sequence[str], *, everyone: bool, label: str) -> Tell:
    """The last word is the news, and those before it are whom to tell."""
    if not words or everyone == (len(words) > 1):
        raise NetcogError(_TELL_USAGE)
    *names, text = words
    return acts.telling(town, text, None if everyone else names, label)


def typed_telling(town: Town, typed: str) -> Tell:
    words, flags = split(typed, {"--all": False, "--label": True}, _TELL_USAGE)
    if len(words) > 2 and set(words) <= set(typed.split()):  # A sentence without its quotes.
        raise NetcogError(_TELL_USAGE)
    return telling_of(town, words, everyone="--all" in flags, label=flags.get("--label", ""))


def typed_gathering(town: Town, now: datetime, typed: str) -> Gather:
    known = dict.fromkeys(("--place", "--time", "--minutes", "--label"), True)
    words, flags = split(typed, known, _GATHER_USAGE)
    length = flags.get("--minutes", str(acts.USUAL_MINUTES))
    if len(words) != 2 or not ({"--place", "--time"} <= flags.keys() and length[:9].isdecimal()):
        raise NetcogError(_GATHER_USAGE)
    place, time, label = flags["--place"], flags["--time"], flags.get("--label", "")
    host, what = words
    return acts.gathering(
        town, now, host, what, place=place, time=time, length=int(length[:9]), label=label
    )


def announce_arguments(typed: str) -> tuple[Path, list[str]]:
    """The scenario file, and whom to tell."""
    words, _ = split(typed, {}, _ANNOUNCE_USAGE)
    if not words:
        raise NetcogError(_ANNOUNCE_USAGE)
    return Path(words[0]), words[1:]


def split(
    typed: str, takes_value: Mapping[str, bool], usage: str
) -> tuple[list[str], dict[str, str]]:
    """Words and flags. Only double quotes group words, so that an apostrophe is just that."""
    reader = shlex.shlex(typed.replace("\u201c", '"').replace("\u201d", '"'), posix=True)
    reader.whitespace_split, reader.quotes, reader.commenters, reader.escape = True, '"', "", ""
    words, flags = [], {}
    try:
        for word in reader:
            if word.startswith("--"):
                flags[word] = next(reader) if takes_value[word] else ""
            else:
                words.append(word)
    except (ValueError, KeyError, StopIteration):
        raise NetcogError(usage) from None
    return words, flags
