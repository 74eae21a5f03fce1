"""Collecting the mistakes in a town's files, so that all can be reported at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from netcog_analysis.base.errors import NetcogError, did_you_mean

MISTAKES_SHOWN = 10
_MISTAKES_WITH_HINTS = 100


class SourceError(ValueError):
    """A mistake in a source file, raised where the file's path is not known."""


@dataclass(frozen=True)
class Finding:
    file: Path
    place: str
    """As in "sheet 'cast', row 4". Empty for the file as a whole."""
    problem: str

    def __str__(self) -> str:
        return f"{self.file}{', ' * bool(self.place)}{self.place}: {self.problem}."


class MistakesError(NetcogError):
    """An error that carries every mistake, even if its message lists only some."""

    def __init__(self, message: str, mistakes: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.mistakes = list(mistakes)


@dataclass
class Findings:
    mistakes: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    """What was skipped. The town runs, but perhaps not as its author meant."""
    unbuilt: set[str] = field(default_factory=set)
    """Buildings left off the map by a mistake. References to them are not further mistakes."""

    def add(self, file: Path, place: str, problem: str) -> None:
        self.mistakes.append(Finding(file, place, problem))

    def note(self, file: Path, place: str, problem: str) -> None:
        self.notes.append(Finding(file, place, problem))

    def hint(self, typed: str, choices: Iterable[str]) -> str:
        """Suggest a close choice, but only for the first mistakes, since each search is slow."""
        return (
            did_you_mean(typed[:80], choices) if len(self.mistakes) < _MISTAKES_WITH_HINTS else ""
        )

    @contextmanager
    def at(self, file: Path, place: str = "") -> Iterator[None]:
        """Record an error in the block, and go on after it."""
        try:
            yield
        except SourceError as error:
            self.add(file, place, str(error))
        except MistakesError as error:
            self.mistakes += error.mistakes
        except NetcogError as error:
            self.mistakes.append(_as_finding(file, error))

    def noted(self) -> tuple[str, ...]:
        """The notes for a run to keep: a limited number, with file names but no folders."""
        notes = [*dict.fromkeys(str(replace(one, file=Path(one.file.name))) for one in self.notes)]
        more = len(notes) - MISTAKES_SHOWN
        return (*notes[:MISTAKES_SHOWN], *[f"There are {more:,} more such notes."] * (more > 0))

    def raise_any(self, advice: str = "") -> None:
        """Raise if there are mistakes. `advice` says how to see those that do not fit."""
        if mistakes := list(dict.fromkeys(self.mistakes)):
            lines = list(map(str, mistakes[:MISTAKES_SHOWN]))
            if len(mistakes) > MISTAKES_SHOWN:
                lines.append(f"There are {len(mistakes) - MISTAKES_SHOWN} more mistakes. {advice}")
            raise MistakesError("\n".join(lines).rstrip(), mistakes)


def _as_finding(file: Path, error: NetcogError) -> Finding:
    """Convert a shared reader's error, which begins "FILE, line 3: " or "FILE is ..."."""
    text = str(error).removesuffix(".")
    rest = text.removeprefix(str(file))
    if rest.startswith((", line ", ", sheet ")):
        place, _, problem = rest[2:].partition(": ")
        return Finding(file, place, problem)
    return Finding(file, "", f"the file{rest}" if rest.startswith(" ") else rest.removeprefix(": "))
