"""Telling the reference study's tables from netcog's own, which score by other rules."""

REFERENCE_SCORING = (
    "The reference study's scoring is kept for comparison with its published results, and no "
    "finding rests on it. It pools own and third-party pairs, drops unsure answers, orders equal "
    "true scores by name, and scores some filled-in defaults. Its pair_accuracy is the share of "
    "pairs that are right, which is high for anyone who says no to everything."
)
_REFERENCE_STEMS = ("analysis_", "shock_aligned_", "network_summary_")


def is_reference(stem: str) -> bool:
    return stem.startswith(_REFERENCE_STEMS)


def scoring_of(stem: str) -> str:
    """Return a README's sentence on whose scoring rules a table follows."""
    if is_reference(stem):
        return f"This is one of the reference study's tables. {REFERENCE_SCORING}"
    return "This is one of netcog's own tables."
