"""How a wave was taken. Only netcog's own waves record it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netcog_analysis.errors import NetcogError
from netcog_analysis.reading.json_files import read_object


@dataclass(frozen=True)
class Provenance:
    mind: str | None = None
    """Who answered."""
    town_mind: str | None = None
    """Who lived the run up to the wave."""
    control: str | None = None
    """One of `vocabulary.CONTROLS`, or None for an ordinary wave."""
    control_of: str | None = None
    """The wave that this one is a control for, if it was taken as such."""
    window_steps: int | None = None
    """The window that `micro_tie_recent` named."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The whole file."""

    @property
    def options(self) -> dict[str, object]:
        """Those that bear on the answers, which writing diagnostics does not."""
        options = self.record.get("options")
        given = options if isinstance(options, dict) else {}
        return {name: value for name, value in given.items() if name != "diagnostics"}

    def options_unlike(self, other: "Provenance") -> list[str]:
        """The names of the options that differ. None do if either wave does not record them."""
        ours, theirs = self.options, other.options
        names = {**ours, **theirs} if ours and theirs else {}
        return [name for name in names if ours.get(name) != theirs.get(name)]


def read_provenance(path: Path) -> Provenance:
    record = read_object(path) if path.exists() else {}
    window = record.get("window_steps")
    if window is not None and (type(window) is not int or window < 1):
        raise NetcogError(f"{path}: window_steps must be a whole number, 1 or more. Correct it.")

    def text(key: str) -> str | None:
        return str(record[key]) if record.get(key) else None

    return Provenance(
        text("mind"), text("town_mind"), text("control"), text("control_of"), window, record
    )
