"""Reading the log of isolations and releases. Removals are analysed as shocks too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_lines

_TREATMENTS = {
    "shock_isolate": "hub_removal",
    "shock_isolate_hub": "hub_removal",
    "shock_isolate_broker": "broker_removal",
}
_REMOVAL = "agent_removal"


@dataclass(frozen=True)
class Shock:
    """One isolation or removal. `ended` is the step of the release or shock that replaced it."""

    step: int
    target: str
    treatment: str
    criterion: str | None
    initiate_only: bool
    tied_candidates: tuple[str, ...]
    ended: int | None
    is_released: bool
    """Whether it was ended by a release, and not by the next isolation."""

    @classmethod
    def removal(cls, step: int, target: str) -> "Shock":
        return cls(step, target, _REMOVAL, None, False, (), None, False)

    @property
    def is_removal(self) -> bool:
        return self.treatment == _REMOVAL

    @property
    def kind(self) -> str:
        return "removal" if self.is_removal else "isolation"

    def is_in_force(self, step: int) -> bool:
        """Whether the target was isolated in the steps just before `step`."""
        return self.step < step and (self.ended is None or step <= self.ended)


def read_shocks(path: Path) -> list[Shock]:
    """The isolations, in the order of the log."""
    entries = list(read_lines(path))
    shocks = []
    for place, (line, entry) in enumerate(entries):
        command = str(entry.get("command"))
        if command == "unshock":
            continue
        target = entry.get("target_agent")
        if command not in _TREATMENTS or not isinstance(target, str) or not target.strip():
            raise NetcogError(
                f"{path}, line {line}: an entry needs the command unshock, or a target_agent and "
                f"one of the commands {', '.join(_TREATMENTS)}. Correct or delete the line."
            )
        candidates = entry.get("tied_candidates")
        following = entries[place + 1] if place + 1 < len(entries) else None
        shock = Shock(
            step=_step(path, line, entry),
            target=" ".join(target.split()),
            treatment=str(entry.get("treatment_type") or _TREATMENTS[command]),
            criterion=str(entry.get("selection_criterion") or "") or None,
            initiate_only=entry.get("mode") == "initiate_only",
            tied_candidates=tuple(map(str, candidates)) if isinstance(candidates, list) else (),
            ended=_step(path, *following) if following else None,
            is_released=following is not None and following[1].get("command") == "unshock",
        )
        shocks.append(shock)
    return shocks


def _step(path: Path, line: int, entry: dict[str, Any]) -> int:
    try:
        return cells.count(str(entry.get("step")))
    except ValueError as error:
        raise NetcogError(f"{path}, line {line}: step {error}.") from None
