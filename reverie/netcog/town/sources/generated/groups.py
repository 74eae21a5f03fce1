"""Dividing a generated town among stakeholder groups."""

from collections.abc import Sequence

from netcog.core.chance import Key
from netcog.town.policy import within_scale
from netcog.town.sources.generated.recipe import Group, Recipe


def headcounts(groups: Sequence[Group], agents: int) -> list[int]:
    """Share the agents among the groups in proportion, giving each group at least one."""
    total = sum(group.share for group in groups)
    counts = [1] * len(groups)
    for _ in range(agents - len(groups)):
        lacking = [agents * one.share / total - n for one, n in zip(groups, counts, strict=True)]
        counts[lacking.index(max(lacking))] += 1
    return counts


def groups_of(recipe: Recipe, keys: Sequence[Key]) -> list[Group]:
    """Assign groups to people in street order: in blocks, after which some people swap."""
    counts = headcounts(recipe.groups, len(keys))
    settled = [group for group, n in zip(recipe.groups, counts, strict=True) for _ in range(n)]
    by_restlessness = sorted(range(len(keys)), key=lambda number: keys[number].unit("moves"))
    movers = by_restlessness[: round((1 - recipe.segregation) * len(keys))]
    destinations = sorted(movers, key=lambda number: keys[number].unit("moves to"))
    origin_of = dict(zip(destinations, movers, strict=True))
    return [settled[origin_of.get(number, number)] for number in range(len(keys))]


def leaning_in(group: Group, spread: float, key: Key) -> float | None:
    if group.leaning is None:
        return None
    return round(within_scale(group.leaning + spread * (2 * key.unit("leaning") - 1)), 2)
