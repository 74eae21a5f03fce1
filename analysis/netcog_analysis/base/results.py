"""What an analysis hands back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outputs:
    """The files that were written, and notes on what could not be computed."""

    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()


def combine(parts: Iterable[Outputs]) -> Outputs:
    """All the files and notes of `parts`, in order, each once."""
    parts = list(parts)
    return Outputs(
        files=tuple(dict.fromkeys(file for part in parts for file in part.files)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
