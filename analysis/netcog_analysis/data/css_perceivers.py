"""Working out each matrix's perceiver from its file name, sheet name or titles."""

from collections.abc import Sequence
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np

from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.data.css import Floats
from netcog_analysis.data.css_matrices import Matrix, key_of


def assemble(
    source: Path, matrices: Sequence[Matrix], notes: list[str]
) -> tuple[tuple[str, ...], dict[int, Floats]]:
    """Return the roster, and each perceiver's matrix keyed by their index in the roster."""
    first, size = matrices[0], len(matrices[0].values)
    labels = next((one.labels for one in matrices if one.labels), ())
    roster = labels or tuple(str(n + 1) for n in range(size))
    kinds = [kind for kind in first.names if all(one.names.get(kind) for one in matrices)]
    namings = [[one.names[kind] for one in matrices] for kind in kinds]
    places = _by_label(matrices, namings, roster) or _by_number(namings, size, notes)
    if places is None:
        if len(matrices) != size or source.is_dir():
            raise NetcogError(
                f"{source} does not show whose each matrix is: it has {len(matrices)} for {size} "
                "people. Name each after its perceiver, by their label or by their row's number."
            )
        names = next((tuple(one) for one in namings if len(set(one)) == size), ())
        notes.append(
            "The matrices are taken to be people's views, in the order of the people in their rows."
            + f" Their own names ({', '.join(names[:3])} and so on) are nobody's."
            * bool(names and labels)
        )
        places, roster = list(range(size)), labels or names or roster
    keys, by_place = [*map(key_of, roster)], {}
    for place, matrix in zip(places, matrices, strict=True):
        own = [*map(key_of, matrix.labels)] or keys
        if len(matrix.values) != size or set(own) != set(keys):
            raise NetcogError(
                f"{matrix.place}: this matrix is not of the same {size} people as the one in "
                f"{first.place}. Give each the same rows and columns."
            )
        order = [own.index(key) for key in keys]
        by_place[place] = matrix.values[np.ix_(order, order)]
    return roster, by_place


def _by_label(
    matrices: Sequence[Matrix], namings: Sequence[Sequence[str]], roster: Sequence[str]
) -> list[int] | None:
    keys = [*map(key_of, roster)]
    has_ids = all(map(str.isdecimal, keys))
    found: list[list[int]] = []
    stray = None
    for names in namings:
        for texts in ([*map(key_of, names)], _cores(names)):
            places = [_longest_in(text, keys) for text in texts]
            known = [place for place in places if place is not None]
            if len(set(known)) == len(places):
                found.append(known)
                break
            if len(set(known)) > 1 and not has_ids:
                odd = next(n for n, at in enumerate(places) if at is None or at in places[:n])
                stray = stray or (matrices[odd], names[odd])
    # Among numbered people, Sheet1 may only count the sheets, so a name inside the sheet wins.
    if not has_ids and any(one != found[0] for one in found):
        raise NetcogError(
            f"{matrices[0].place}: the matrices' own titles name other perceivers than their files "
            "or sheets do. Make them agree."
        )
    if stray and not found:
        raise NetcogError(
            f"{stray[0].place}: '{stray[1]}' is nobody in the matrix, or has two matrices."
            f"{did_you_mean(stray[1], roster)} Name each after its perceiver."
        )
    return found[0] if found else None


def _by_number(namings: Sequence[Sequence[str]], size: int, notes: list[str]) -> list[int] | None:
    for cores in map(_cores, namings):
        if all(core.isdecimal() and len(core) < 9 for core in cores):
            numbers = [*map(int, cores)]
            base = min(1, *numbers)
            if max(numbers) - base < size and len(set(numbers)) == len(numbers):
                notes.append(f"Each matrix's number is read as its perceiver's row, from {base}.")
                return [number - base for number in numbers]
    return None


def _cores(names: Sequence[str]) -> list[str]:
    """Strip the names' common start and end: person_1_wave_2, person_3_wave_2 give 1 and 3."""
    parts = [["".join(run) for _, run in groupby(key_of(one), str.isdecimal)] for one in names]
    if len(parts) > 1:
        start = _n_shared(parts)
        end = _n_shared([one[start:][::-1] for one in parts])
        parts = [one[start : len(one) - end] for one in parts]
    return [key_of(" ".join(one)) for one in parts]


def _n_shared(lists: Sequence[Sequence[str]]) -> int:
    """How many items all the lists begin with."""
    return len([*takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))])


def _longest_in(name: str, keys: Sequence[str]) -> int | None:
    within = [at for at, key in enumerate(keys) if f" {key} " in f" {name} "]
    return max(within, key=lambda at: len(keys[at]), default=None)
