"""A cognitive social structure, and the matrices that it is scored against."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from netcog_analysis.data.waves import Wave

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Css:
    """Each perceiver's answers about the pairs of a roster. Every perceiver is on the roster."""

    roster: tuple[str, ...]
    perceivers: tuple[str, ...]
    answers: Floats
    """[perceiver, sender, receiver]: 1, 0, or NaN where missing and on the diagonal."""
    is_directed: bool
    """If false, each perceiver's matrix is symmetric and each pair is counted once."""

    @cached_property
    def positions(self) -> Indices:
        """Where each perceiver is on the roster."""
        place = {name: index for index, name in enumerate(self.roster)}
        return np.array([place[name] for name in self.perceivers], dtype=np.intp)

    @cached_property
    def pairs(self) -> tuple[Indices, Indices]:
        """The senders and receivers of the pairs that count."""
        return pair_indices(len(self.roster), self.is_directed)

    @cached_property
    def is_own(self) -> Mask:
        """[perceiver, pair]: whether the perceiver is one of the pair."""
        senders, receivers = self.pairs
        me = self.positions[:, None]
        return np.asarray((senders == me) | (receivers == me))

    @cached_property
    def pair_answers(self) -> Floats:
        """[perceiver, pair]"""
        return self.by_pair(self.answers)

    def by_pair(self, matrices: Floats) -> Floats:
        """[..., sender, receiver] as [..., pair]."""
        senders, receivers = self.pairs
        return matrices[..., senders, receivers]

    def with_answers(self, by_pair: Floats | Mask) -> "Css":
        """Return a copy with these [perceiver, pair] answers. Missing answers stay missing."""
        senders, receivers = self.pairs
        answers = np.full_like(self.answers, np.nan)
        answers[:, senders, receivers] = np.where(np.isnan(self.pair_answers), np.nan, by_pair)
        merged = answers if self.is_directed else either_direction(answers)
        return Css(self.roster, self.perceivers, merged, self.is_directed)

    def of_perceiver(self, index: int) -> "Css":
        one = slice(index, index + 1)
        return Css(self.roster, self.perceivers[one], self.answers[one], self.is_directed)

    def among_perceivers(self) -> "Css":
        """Return a copy whose roster has only the people who answered."""
        kept = self.positions
        answers = self.answers[:, kept[:, None], kept]
        return Css(self.perceivers, self.perceivers, answers, self.is_directed)


def pair_indices(size: int, is_directed: bool) -> tuple[Indices, Indices]:
    counted = ~np.eye(size, dtype=bool) if is_directed else ~np.tri(size, dtype=bool)
    senders, receivers = np.nonzero(counted)
    return senders, receivers


def css_of_wave(
    wave: Wave, question: str, *, sure_only: bool = False, is_directed: bool = False
) -> Css:
    """Build a wave's structure. Unless it is directed, a pair is tied if either direction is 1.

    A respondent whose answers all failed is there, with every pair missing.
    """
    assert wave.sample is None, "a sample must be weighted"
    named = {name for view in wave.beliefs(question).values() for pair in view for name in pair}
    beliefs = wave.beliefs(question, sure_only=sure_only)
    # Without an edge file the wave's roster may lack someone who is only ever asked about.
    roster = (*wave.roster, *sorted(named - set(wave.roster)))
    place = {name: index for index, name in enumerate(roster)}
    answers = np.full((len(beliefs), len(roster), len(roster)), np.nan)
    for slice_, (who, view) in zip(answers, beliefs.items(), strict=True):
        if is_directed:
            for row in wave.answers_to(question)[who]:
                if row.says_tied is not None and row.target_j not in ("", row.target):
                    slice_[place[row.target_j], place[row.target]] = row.says_tied
        else:
            ones, others = [place[pair[0]] for pair in view], [place[pair[1]] for pair in view]
            slice_[ones, others] = slice_[others, ones] = list(view.values())
    return Css(roster, tuple(beliefs), answers, is_directed)


def tie_matrix(
    roster: Sequence[str], ties: Iterable[tuple[str, str]], *, is_one_way: bool = False
) -> Floats:
    """1 for `ties`, 0 for other pairs and NaN on the diagonal. Symmetric, unless `is_one_way`.

    A tie with someone who is not on the roster is left out.
    """
    place = {name: index for index, name in enumerate(roster)}
    matrix = np.zeros((len(roster), len(roster)))
    for one, other in ties:
        if one in place and other in place:
            matrix[place[one], place[other]] = 1
    np.fill_diagonal(matrix, np.nan)
    return matrix if is_one_way else either_direction(matrix)


def either_direction(matrices: Floats) -> Floats:
    """Symmetrise: a pair is 1 if either direction is 1, and missing only if both are."""
    return np.fmax(matrices, np.swapaxes(matrices, -1, -2))
