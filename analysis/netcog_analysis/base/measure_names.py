"""How a measure is named as an outcome, and labelled in reports."""

import re
from functools import lru_cache


def outcome_of(system: str, measure: str) -> str:
    """A model's own measures have no system, since the whole run is the model."""
    return f"{system}_{measure}" if system else measure


@lru_cache(maxsize=256)
def names_by_group(stem: str, groups: tuple[str, ...]) -> dict[str, str]:
    """Each group's name for a measure: "Small traders" gives `stance_small_traders`."""
    names: dict[str, str] = {}
    for group in sorted(set(groups) - {""}):
        name = "_".join([stem, *re.findall(r"\w+", group.casefold())])
        names[group] = f"{name}_{len(names) + 1}" if name in names.values() else name
    return names


def label_of(name: str) -> str:
    return name.replace("_", " ").capitalize()
