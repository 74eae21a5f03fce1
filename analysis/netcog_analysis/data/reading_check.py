"""The result of a reading check: planted tie questions whose whole evidence is in the prompt."""

from dataclasses import dataclass

LEAST_MCC = 0.6
MOST_FAILED_SHARE = 0.25


@dataclass(frozen=True)
class ReadingResult:
    """The result of a reading check. A wave's provenance stores it under these field names."""

    tie_form: str
    n_items: int
    n_right: int
    """Items whose answer was exactly right, for every name."""
    n_failed: int
    mcc: float | None
    """Over all the pairs that were answered. None if the answers never varied."""
    auc: float | None = None
    """For the pairwise form, which gives probabilities."""

    @property
    def passed(self) -> bool:
        is_answered = self.n_failed <= MOST_FAILED_SHARE * self.n_items
        return is_answered and self.mcc is not None and self.mcc >= LEAST_MCC

    def __str__(self) -> str:
        parts = [
            f"{self.n_right} of {self.n_items} wholly right",
            *([f"{self.n_failed} unanswered"] if self.n_failed else []),
            "MCC undefined" if self.mcc is None else f"MCC {self.mcc:.2f}",
            *([] if self.auc is None else [f"AUC {self.auc:.2f}"]),
        ]
        return ", ".join(parts)
