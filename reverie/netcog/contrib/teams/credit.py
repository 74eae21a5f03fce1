"""Whose work is seen: the question that members are asked, and what their answers add up to."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from netcog import ext
from netcog.contrib.teams.work import Member

_MOST_LISTED = 30


def by_rule(me: Member, chance: ext.Chance) -> list[str]:
    """Most deeds seen first. Every kind of deed counts the same, and equals come by lot."""
    in_any_order = chance.shuffled(me.seen, "equals")
    return sorted(in_any_order, key=lambda name: -sum(me.seen[name].values()))[:_MOST_LISTED]


def prompt_for(me: Member, names: Sequence[str]) -> str:
    lines = (
        f"- {name}: " + "; ".join(f"{deed} ({n} time{'s' * (n > 1)})" for deed, n in deeds.items())
        for name in names
        if (deeds := me.seen[name])
    )
    return (
        "Your team solves problems. This is what you have seen others do:\n"
        + "\n".join(lines)
        + "\nRank all of them by how much they contribute to the team. "
        "Give their names, the greatest contributor first."
    )


def credit_of(names: Sequence[str], rankings: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Each one's mean place in the others' rankings, from 0 for the last to 1 for the first.

    Those whom a ranking leaves out share its remaining places.
    """
    last, places = len(names) - 2, {name: list[float]() for name in names}
    for judge, ranking in rankings.items():
        given = {name: place for place, name in enumerate(ranking)}
        for name in (one for one in names if one != judge and last > 0):
            places[name].append(1 - given.get(name, (len(ranking) + last) / 2) / last)
    return {name: fmean(own) for name, own in places.items() if own}
