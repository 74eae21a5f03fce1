"""From a name as it was typed to the name on the roster."""

from collections.abc import Sequence

from netcog.town.text.name_index import name_index
from netcog.town.text.relations import fold
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.spelling import tidy

_NAMES_LISTED = 30


def unquoted(typed: str) -> str:
    return typed.strip().strip("\"'\u201c\u201d\u2018\u2019")


def resolve_name(typed: str, roster: Sequence[str]) -> str:
    """Find a full name on the roster, ignoring case, spacing, quotes and underscores."""
    index, bare = name_index(roster), unquoted(typed)
    for spelling in (typed, bare, bare.replace("_", " ")):
        if name := index.spelt(spelling):
            return name
    partial = [name for name in roster if tidy(bare).casefold() in tidy(name).casefold().split()]
    hint = (
        f" Did you mean {' or '.join(map(repr, partial[:_NAMES_LISTED]))}?"
        if partial
        else did_you_mean(typed, roster)
    )
    listed = ", ".join(roster[:_NAMES_LISTED]) + (", ..." if len(roster) > _NAMES_LISTED else ".")
    raise NetcogError(f"Nobody in this town is named '{typed}'.{hint} The agents are {listed}")


def resolve_names(parts: Sequence[str], roster: Sequence[str]) -> list[str]:
    """Resolve a list that was split at commas, rejoining names such as "King, Jr."."""
    index, names, start = name_index(roster), [], 0
    most = 1 + max((name.count(",") for name in roster), default=0)
    while start < len(parts):
        longer = range(min(start + most, len(parts)), start + 1, -1)
        end = next((end for end in longer if index.spelt(",".join(parts[start:end]))), start + 1)
        names.append(resolve_name(",".join(parts[start:end]), roster))
        start = end
    return names


def people_named(town: Town, typed: Sequence[str]) -> tuple[str, ...]:
    """Resolve each item as a person's name, or else a group, or else "all"."""
    if not typed:
        raise NetcogError("Say whom: one or more names or groups, or everyone.")
    by_group: dict[str, list[str]] = {}
    for resident in town.residents:
        by_group.setdefault(fold(resident.persona.group), []).append(resident.persona.name)
    by_group.setdefault("all", list(town.roster))
    chosen: set[str] = set()
    for one in typed:
        try:
            chosen.add(resolve_name(one, town.roster))
        except NetcogError as error:
            if not one.strip() or fold(one) not in by_group:
                groups = sorted({who.persona.group for who in town.residents} - {""})
                listed = f" The groups are {', '.join(groups)}." if groups else ""
                raise NetcogError(f"{error}{listed}") from None
            chosen.update(by_group[fold(one)])
    return tuple(sorted(chosen))


def listed(names: Sequence[str]) -> str:
    """As in "Ann, Bob and Cy"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def identified_in(text: str, roster: Sequence[str]) -> list[str]:
    """The people whom a text names in full, or by a first name that nobody else has."""
    return name_index(roster).people_in(text, first_names=True)
