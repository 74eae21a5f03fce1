"""Retrieval diagnostics. The files are large, so they are streamed and only numbers are kept."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import parse_object

SCORE_KEYS = ("recency_score", "relevance_score", "importance_score", "final_score")


@dataclass(frozen=True, eq=False)
class Retrievals:
    """What one wave's questions drew from memory."""

    n_candidates: list[int]  # for each call
    n_returned: list[int]
    scores: NDArray[np.float64]  # a row for each memory returned, in the order of SCORE_KEYS
    n_about_someone: int  # memories returned for a question about one person
    n_mentioning: int  # how many of those memories name the person


def read_retrievals(path: Path) -> Retrievals | None:
    """Read a wave's retrieval diagnostics. Return None if the file is empty."""
    try:
        with path.open("rb") as lines:
            return _gather(path, lines)
    except OSError as error:
        raise NetcogError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _parse(text: bytes, path: Path, line: int) -> Any:
    try:
        return from_json(text)  # twice as fast as the json module
    except ValueError:
        return parse_object(text, path, line)  # slower, but allows a BOM and explains errors


def _gather(path: Path, lines: Iterable[bytes]) -> Retrievals | None:
    scores_of = itemgetter(*SCORE_KEYS)
    candidates, returned, scores = [], [], array("d")
    about_someone = mentioning = 0
    for line, text in enumerate(lines, start=1):
        if text.isspace():
            continue
        call = _parse(text, path, line)
        try:
            candidates.append(int(call["n_candidates"]))
            returned.append(int(call["n_returned"]))
            nodes = call["nodes"]
            added = array("d", chain.from_iterable(map(scores_of, nodes)))
            if not math.isfinite(sum(added)):
                raise ValueError
            scores.extend(added)
            if call.get("query_target_person"):
                about_someone += len(nodes)
                mentioning += sum(bool(node.get("mentions_query_target")) for node in nodes)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise NetcogError(
                f"{path}, line {line}: a retrieval needs n_candidates, n_returned and nodes, and "
                f"each node needs numbers for {', '.join(SCORE_KEYS)}. Restore the file, or move "
                "it out of the folder."
            ) from None
    if not candidates:
        return None
    table = np.array(scores, dtype=np.float64).reshape(-1, len(SCORE_KEYS))
    return Retrievals(candidates, returned, table, about_someone, mentioning)
