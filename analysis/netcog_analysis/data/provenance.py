"""How a wave was taken. Only netcog's own waves record it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_object
from netcog_analysis.base.vocabulary import TRUTHS
from netcog_analysis.data.reading_check import ReadingResult

_NO_BEARING_ON_ANSWERS = ("diagnostics", "retrieval_log", "reading_check", "pairwise")


@dataclass(frozen=True)
class Provenance:
    mind: str | None = None
    """The mind that answered."""
    town_mind: str | None = None
    """The mind that ran the town up to the wave."""
    control: str | None = None
    """One of `vocabulary.CONTROLS`, or None for an ordinary wave."""
    control_of: str | None = None
    """The wave that this one is a control for, if it was taken as such."""
    window_steps: int | None = None
    """The window that `micro_tie_recent` named."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The whole file."""
    imported_at: int | None = None
    """The step at which the run came from Smallville, which keeps no event log."""
    unlogged_pairs: frozenset[tuple[str, str]] = frozenset()
    """Pairs already tied at the import. Some exposures to them are unrecorded."""
    last_planted: int | None = None
    """The id of the last event that planted a memory from outside the simulation."""
    stories_asked: Mapping[str, str] = field(default_factory=dict)
    """The story behind each `news` statement, by label. Empty if it was never planted."""
    reading: ReadingResult | None = None
    input_notes: tuple[str, ...] = ()
    """What was assumed or left out in reading the files that the town came from."""
    is_from_documents: bool = False
    """Whether the town has a knowledge graph."""

    @property
    def options(self) -> dict[str, object]:
        """The wave's options that can affect answers, so not those for diagnostics."""
        options = self.record.get("options")
        if not (isinstance(options, dict) and options):
            return {}
        # Version 0.1.0 recorded neither of these.
        form = "pairwise" if options.get("pairwise") else "checklist"
        given = {"tie_form": form, "roster": False, **options}
        return {name: value for name, value in given.items() if name not in _NO_BEARING_ON_ANSWERS}

    @property
    def layers_asked(self) -> dict[str, str]:
        """By instrument, the layer that it is scored against, if that is a system's."""
        declared = self.record.get("instruments")
        found = (
            (one for one in declared if isinstance(one, dict)) if isinstance(declared, list) else ()
        )
        truths = {str(one.get("name")): str(one.get("truth") or "") for one in found}
        return {name: truth for name, truth in truths.items() if truth not in ("", *TRUTHS)}

    @property
    def tie_form(self) -> str | None:
        """None if the wave does not record it."""
        return str(self.options["tie_form"]) if self.options else None

    def options_unlike(self, other: "Provenance") -> list[str]:
        """The names of the options that differ. None do if either wave does not record them.

        "wording" is among them if a prompt file that both waves used has changed in between.
        """
        ours, theirs = self.options, other.options
        names = {**ours, **theirs} if ours and theirs else {}
        shared = self._prompts.keys() & other._prompts.keys()
        is_reworded = any(self._prompts[file] != other._prompts[file] for file in shared)
        unlike = [name for name in names if ours.get(name) != theirs.get(name)]
        return [*unlike, "wording"] if is_reworded else unlike

    @property
    def _prompts(self) -> Mapping[str, object]:
        digests = self.record.get("prompts")
        return digests if isinstance(digests, dict) else {}


def read_provenance(path: Path) -> Provenance:
    record = read_object(path) if path.exists() else {}
    window = record.get("window_steps")
    if window is not None and (type(window) is not int or window < 1):
        raise NetcogError(f"{path}: window_steps must be a whole number, 1 or more. Correct it.")

    def text(key: str) -> str | None:
        return str(record[key]) if record.get(key) else None

    texts = text("mind"), text("town_mind"), text("control"), text("control_of")
    imported = _read_import(path, record.get("imported"))
    stories, reading = _read_stories(path, record), _read_check(path, record.get("reading_check"))
    listed = record.get("input_notes")
    notes = tuple(map(str, listed)) if isinstance(listed, list) else ()
    of_input = notes, record.get("from_documents") is True
    return Provenance(*texts, window, record, *imported, *stories, reading, *of_input)


def _read_check(path: Path, stored: object) -> ReadingResult | None:
    try:
        return None if stored is None else TypeAdapter(ReadingResult).validate_python(stored)
    except ValidationError:
        raise NetcogError(f"{path}: reading_check is damaged. Restore the file.") from None


def _read_stories(path: Path, record: Mapping[str, Any]) -> tuple[int | None, dict[str, str]]:
    planted, statements = record.get("last_planted"), record.get("statements", [])
    try:
        stories = {str(one["label"]): str(one["story"]) for one in statements}
        return None if planted is None else int(planted), stories
    except (LookupError, TypeError, ValueError):
        raise NetcogError(f"{path}: last_planted or statements is damaged. Restore it.") from None


def _read_import(path: Path, imported: Any) -> tuple[int | None, frozenset[tuple[str, str]]]:
    if imported is None:
        return None, frozenset()
    try:
        pairs = frozenset((min(pair), max(pair)) for pair in imported["pairs"])
        return int(imported["step"]), pairs
    except (LookupError, TypeError, ValueError):
        raise NetcogError(f"{path}: imported needs a step and pairs. Restore the file.") from None


def import_caveats(records: Iterable[Provenance]) -> list[str]:
    """What a reader must know of the exposure in a run that came from Smallville."""
    return [
        f"This run was imported from Smallville at step {step}, and its exposure up to then could "
        "not all be recovered. Smallville keeps no event log, so conversations come from its saved "
        "memories and movement files. Who had a conversation in view and stored no memory of it is "
        "unknown, and what was passed on is read from the transcripts by a matcher of English "
        "sentences, which misses some. So exposure is a lower bound, and the ceiling may be too "
        "low. A missed tie from before the import, with no occasion on record, counts as of "
        "unknown exposure, not as never exposed."
        for step in sorted({one.imported_at for one in records if one.imported_at is not None})
    ]
