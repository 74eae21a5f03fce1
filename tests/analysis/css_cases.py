"""Small cognitive social structures, as arrays and as files."""

import numpy as np

from netcog_analysis.base.output import write_csv
from netcog_analysis.data.css import Css

HEADER = ("perceiver", "sender", "receiver", "value")
NAMES = ("Ann Ash", "Bob Birch", "Cat Cedar", "Dan Dale", "Eve Elm", "Fay Fir")


def random_network(rng, size, density=0.3, is_directed=False, missing=0.0):
    matrix = (rng.random((size, size)) < density).astype(float)
    matrix[rng.random((size, size)) < missing] = np.nan
    if not is_directed:
        matrix = np.where(np.tri(size, dtype=bool), matrix, matrix.T)
    np.fill_diagonal(matrix, np.nan)
    return matrix


def css_of(slices, is_directed=False):
    """The first people of the roster are the perceivers."""
    answers = np.array(slices, dtype=float)
    roster = tuple(f"p{number}" for number in range(answers.shape[-1]))
    return Css(roster, roster[: len(answers)], answers, is_directed)


def network(size, ties, is_directed=False):
    matrix = np.zeros((size, size))
    for one, other in ties:
        matrix[one, other] = 1
    np.fill_diagonal(matrix, np.nan)
    return matrix if is_directed else np.maximum(matrix, matrix.T)


def office_rows(is_directed=True, names=NAMES):
    """Everyone's noisy view of one network, with every ordered pair written out."""
    rng = np.random.default_rng(3)
    truth = random_network(rng, len(names), 0.45, is_directed)
    views = [abs(truth - random_network(rng, len(names), 0.1, is_directed)) for _ in names]
    return [
        (perceiver, sender, receiver, int(view[i, j]))
        for perceiver, view in zip(names, views, strict=True)
        for i, sender in enumerate(names)
        for j, receiver in enumerate(names)
        if i != j
    ]


def saved(path, rows, header=HEADER):
    write_csv(path, header, rows)
    return path
