"""A population with no town: invented, or read from OASIS's profiles and a list of follows."""

from collections.abc import Iterator
from dataclasses import field
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import Field

from netcog import ext
from netcog.contrib.feeds.profiles import read_people
from netcog.contrib.feeds.rule import INTERESTS, interests_of

_FIRST = (
    "Ad Bel Cor Dal Ell Fen Gar Hal Is Jor Kel Lor Mar Nor Od Per Ros Sel Tam Ul Ver Wen Yor Zel",
    "ana ard en ia ian ide ina is on ora ric ton ula",
)
_LAST = (
    "Alder Bar Clay Dray East Frost Gale Heath Iron Kings Lock Mead New Oak Pool Rush Stone Thorn "
    "Up Vale Wood Yard Brook Crow Dun Fox",
    "by cott dale field ford gate ham hill ley lund man moor ner rick sey shaw son stead ter ton "
    "wall well wick win worth wyn",
)
_JOBS = (
    *("a nurse", "a bus driver", "a teacher", "a student", "a shopkeeper", "an engineer"),
    *("a cook", "an accountant", "a builder", "a librarian", "a designer", "a farmer"),
)
_MANNERS = ("cheerful", "blunt", "curious", "reserved", "sceptical", "earnest", "witty", "anxious")
_STRIDE = 130_349
"""Stepping by it visits every pair of names once. It is near their golden section, so the names
of a small crowd are unalike."""


@ext.model
class Crowd(ext.System):
    """People who live only on a feed or a forum. Switch one on: --set feed=true."""

    size: ext.Setting[Annotated[int, Field(ge=2, le=200_000)]] = 100
    profiles: ext.Setting[Path | None] = None
    edges: ext.Setting[Path | None] = None

    has_follows: bool = False
    follows: dict[str, list[str]] = field(default_factory=dict)
    posts: dict[str, list[str]] = field(default_factory=dict)
    """What the files gave, which a platform reads when it opens the accounts."""

    every = 10**9

    def cast(self) -> dict[str, dict[str, object]]:
        if self.profiles is None:
            if self.edges:
                raise ext.NetcogError("A list of follows needs its people: set crowd.profiles too.")
            return {name: _invented(name) for name in _names(self.size)}
        people = read_people(self.profiles, self.edges)
        self.has_follows = bool(self.edges) or any(one.follows for one in people)
        self.follows = {one.name: one.follows for one in people if one.follows}
        self.posts = {one.name: one.posts for one in people if one.posts}
        return {one.name: one.described for one in people}


def _names(count: int) -> Iterator[str]:
    first, last = (
        ["".join(two) for two in product(*map(str.split, one))] for one in (_FIRST, _LAST)
    )
    for number in range(count):
        row, column = divmod(number * _STRIDE % (len(first) * len(last)), len(last))
        yield f"{first[row]} {last[column]}"


def _invented(name: str) -> dict[str, object]:
    draw = ext.Chance(0, "", name, "crowd", 0)
    job, manner = draw.choose(_JOBS, "job"), draw.choose(_MANNERS, "manner")
    about = f"{name} is {job}, and is {manner}. {INTERESTS.format(', '.join(interests_of(name)))}"
    return {"about": about, "age": draw.between(18, 75, "age"), "job": job}
