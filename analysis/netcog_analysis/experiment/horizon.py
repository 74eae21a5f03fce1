"""How far and how fast a shock becomes known: its effect by distance and by time."""

from collections.abc import Iterator

from netcog_analysis.base.table import Cell, Row, Table, pick
from netcog_analysis.experiment.effects import (
    COLUMNS,
    CONTRAST_COLUMNS,
    Measured,
    add_holm,
    defined_values,
    grouped,
    summary_of,
    tidy,
)
from netcog_analysis.stats.uncertainty import mean

HORIZON = "horizon"
SERIES = ("contrast", "condition", "mind")
_KEYS = (*SERIES, "outcome", "steps_after", "distance")
HORIZON_COLUMNS = {
    **pick(COLUMNS, *_KEYS[:-1]),
    "distance": "Steps from the respondent to the target, in the network of all talk before the "
    "shock. 3+ includes those with no path",
    **pick(CONTRAST_COLUMNS, "n_replicates", "estimate", "ci_low", "ci_high", "p"),
    "p_holm": "p after Holm's correction over all the rows. They are exploratory",
    "exposed_estimate": "The same effect for respondents who report just the true ties that they "
    "saw or heard of. Empty without exposure files",
    "true_estimate": "The same effect on the target's true ties with third parties",
    "mean_respondents": "Respondents at this distance, in the mean replicate that has any",
    **pick(CONTRAST_COLUMNS, "interval_method"),
}


def horizon_table(measured: Measured) -> Table:
    rows: list[dict[str, Cell]] = [
        {
            **dict(zip(_KEYS, key, strict=True)),
            **summary_of(each, len(each), ()),
            "exposed_estimate": tidy(mean(defined_values(each, "exposed"))),
            "true_estimate": tidy(mean(defined_values(each, "true"))),
            "mean_respondents": mean(defined_values(each, "n_respondents")),
        }
        for key, each in grouped(list(_by_replicate(measured)), *_KEYS).items()
    ]
    add_holm(rows, lambda _: HORIZON)
    series = list(grouped(rows, *SERIES))
    rows.sort(
        key=lambda row: (
            series.index(tuple(row[key] for key in SERIES)),
            row["steps_after"],
            row["distance"],
        )
    )
    about = "The shock's effect on respondents at each distance from its target, at each wave."
    return Table(HORIZON, about, HORIZON_COLUMNS, rows, pads_floats=False)


def _by_replicate(measured: Measured) -> Iterator[Row]:
    for replicate, measurements in measured:
        for effect in measurements.effects:
            for ring in effect.rings:
                yield {
                    "contrast": effect.contrast.name,
                    "condition": replicate.condition,
                    "mind": measurements.minds[effect.panel].mind,
                    "outcome": ring.outcome,
                    "steps_after": effect.steps_after,
                    "distance": ring.distance,
                    "d": tidy(ring.perceived.d),
                    "exposed": ring.exposed.d,
                    "true": ring.true.d,
                    "n_respondents": ring.perceived.n_respondents,
                }
