"""Two bounds on memory: one that fades and fills up, and one that loses nothing."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from netcog import ext

_MINUTE = 1 / 60


@ext.retriever
def forgetting(
    search: ext.Search,
    *,
    decay: Annotated[float, Field(ge=0, lt=1)] = 0.5,
    threshold: Annotated[float, Field(ge=0)] = 1.0,
    capacity: Annotated[int, Field(ge=0)] = 200,
) -> list[ext.Memory]:
    """Memories fade by a power law unless they are recalled, and only the strongest are held.

    A memory's strength is its importance times the sum of `hours ** -decay` over its uses
    (Anderson and Schooler 1991). Only the last use has a known time, so the others are taken as
    evenly spread between the memory's making and that one (Petrov 2006).
    """
    table = search.table
    since_last = np.maximum(table.hours_unused, _MINUTE)
    strength = since_last**-decay
    (rehearsed,) = (table.uses > 1).nonzero()
    last = since_last[rehearsed]
    first = np.maximum(table.hours_old[rehearsed], last + _MINUTE)
    mean_of_earlier = (first ** (1 - decay) - last ** (1 - decay)) / ((1 - decay) * (first - last))
    strength[rehearsed] += (table.uses[rehearsed] - 1) * mean_of_earlier
    # Rounded because the last bit of a power differs between processors.
    strength = (strength * table.importance).round(6)
    (held,) = ((strength >= threshold) & ~table.is_history).nonzero()
    strongest = held[strength[held].argsort(kind="stable")[::-1][:capacity]]
    return search.best(np.concatenate([table.id[strongest], table.id[table.is_history]]))


@ext.retriever(unlimited=True)
def everything(search: ext.Search) -> Sequence[ext.Memory]:
    """Every memory, best first, however few were asked for. It is the upper bound."""
    search.limit = len(search.memories)
    return search.best()
