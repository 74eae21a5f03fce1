"""The warning, shared by commands and reports, that few ties were found in a history."""


def unrecognised_ties(n_tied: int, n_doubtful: int) -> str:
    """A warning, if a history gave no ties, or far fewer than the pairs that it speaks of."""
    if n_tied and n_doubtful <= 2 * n_tied:
        return ""
    found = f"Only {n_tied:,} tie{'s were' if n_tied > 1 else ' was'}" if n_tied else "No tie was"
    review = f", and {n_doubtful:,} pair{'s need' if n_doubtful > 1 else ' needs'} review"
    return (
        f"{found} recognised in the history{review * bool(n_doubtful)}. The cues are English "
        "words, such as 'your friend', beside a full name. State the ties in a table with the "
        "columns Name and Other: ties.csv in a town's folder, or 'netcog import --ties FILE'."
    )
