"""The tables of effects: each replicate's difference between arms, and each contrast's test."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product

from netcog_analysis.base.numbers import value
from netcog_analysis.base.table import Cell, Row, Table, pick
from netcog_analysis.experiment.catalogue import Outcome, unmeasured
from netcog_analysis.experiment.design import Design, Replicate
from netcog_analysis.experiment.outcomes import Measurements, in_order
from netcog_analysis.stats.holm_and_power import MOST_REPLICATES, holm, replicates_for_power
from netcog_analysis.stats.sign_flip import DRAWS, FEWEST_TO_REJECT, MOST_EXACT, infer
from netcog_analysis.stats.uncertainty import Estimate, Sample, mean, ratio_of_sums

Measured = Sequence[tuple[Replicate, Measurements]]

REPLICATES, CONTRASTS = "replicates", "contrasts"
TEST_KEYS = ("condition", "wave", "contrast", "outcome")
"""The columns that link a test to the rows of its replicates."""

COLUMNS = {
    "replicate": "The replicate's number, within its condition",
    "contrast": "The arm, and the arm that it is compared against",
    "outcome": "What is measured",
    "condition": "The swept settings. Empty if nothing is swept",
    "mind": "Who answered",
    "wave": "The post-wave",
    "steps_after": "Steps from the parting of the arms to the post-wave",
    "target": "The first arm's target, whom both arms are asked about, if it has one",
}
_PLACE = pick(COLUMNS, "condition", "mind", "wave", "steps_after")
_REPLICATE_COLUMNS = {
    **pick(COLUMNS, "replicate", "contrast", "outcome"),
    "d": "(y_arm - y_pre) - (y_against - y_pre)",
    **_PLACE,
    **pick(COLUMNS, "target"),
    "y_pre": "The outcome at the shared pre-wave",
    "y_arm": "The outcome in the first arm",
    "y_against": "The outcome in the arm compared against",
    "n_respondents": "Those who answered in both arms and are the target of neither. Empty for "
    "an outcome that is not a mean over respondents",
}
CONTRAST_COLUMNS = {
    **pick(COLUMNS, "contrast", "outcome"),
    "n_replicates": "Replicates in which d is defined",
    "estimate": "The mean of d",
    "ci_low": "Lower end of its 95% interval, which is not adjusted for the number of tests",
    "ci_high": "Upper end of that interval",
    "p": "Of the two-sided sign-flip test",
    "p_holm": "p after Holm's correction over the tests of this outcome and steps_after",
    **_PLACE,
    "is_primary": "1 for the primary outcome at the last post-wave. The rest are exploratory",
    "n_missing": "Planned replicates with no d: not done, lacking an arm, or undefined",
    "n_undefined": "Those of them that were measured, but in which d is undefined",
    "n_negative": "Replicates with d below 0",
    "n_positive": "Replicates with d above 0",
    "sd": "The standard deviation of d",
    "mean_pre": "The mean of y_pre, over the replicates in which d is defined",
    "mean_arm": "The same of y_arm",
    "mean_against": "The same of y_against",
    "p_method": f"exact, up to {MOST_EXACT} replicates; then monte_carlo, from {DRAWS:,} seeded "
    "draws",
    "interval_method": "sign_flip: the means that the test does not reject. t: Student's, below "
    f"{FEWEST_TO_REJECT} replicates, where it may exclude 0 although no test could reject",
    "n_tests": "The tests that Holm's correction is over",
    "replicates_for_80_power": "For one unadjusted test, if the estimate and sd were the truth. "
    f"It is a noisy estimate. Empty if the estimate is 0 or it would pass {MOST_REPLICATES:,}",
    "share_of_true": "For a perceived outcome among third parties: the sum of d, over the sum of "
    "the true d in the same pairs. Empty unless there clearly was a true change",
    "share_of_true_ci_low": "Lower end of its 95% interval, by the jackknife over replicates",
    "share_of_true_ci_high": "Upper end of that interval",
    "exposed_share_of_true": "The same share for respondents who report just the true ties that "
    "they saw or heard of. Empty without exposure files",
}
_SIDES = ("pre", "arm", "against")
_PLACES = 12  # so that rounding noise is never tested as an effect


def tidy(number: float | None) -> float | None:
    return None if number is None else round(float(number), _PLACES) + 0.0


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Cell, ...], list[Row]]:
    """Group rows by their values for `keys`, in order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def defined_values(rows: Iterable[Row], column: str) -> list[float]:
    return [found for row in rows if (found := value(row, column)) is not None]


def outcomes_of(design: Design, measured: Measured) -> dict[str, Outcome]:
    """Return the experiment's outcomes by name, in the order of the tables."""
    known = in_order(design, {k: v for _, one in measured for k, v in one.spread.items()})
    known.setdefault(design.primary_outcome, unmeasured(design.primary_outcome))
    return known


def replicates_table(design: Design, measured: Measured) -> Table:
    rows: list[Row] = [
        {
            "replicate": replicate.number,
            "contrast": effect.contrast.name,
            "outcome": outcome,
            "d": tidy(levels.d),
            "condition": replicate.condition,
            "mind": measurements.minds[effect.panel].mind,
            "wave": design.panels[effect.panel].post[effect.steps_after],
            "steps_after": effect.steps_after,
            "target": effect.target,
            "y_pre": tidy(levels.pre),
            "y_arm": tidy(levels.arm),
            "y_against": tidy(levels.against),
            "n_respondents": levels.n_respondents,
        }
        for replicate, measurements in measured
        for effect in measurements.effects
        for outcome, levels in effect.levels.items()
    ]
    about = (
        "The difference-in-differences of each replicate. One that is not done, or lacks an arm "
        "of the contrast, has no row: replicate_status.csv lists those."
    )
    return Table(
        REPLICATES, about, _REPLICATE_COLUMNS, rows, pads_floats=False, is_always_written=True
    )


def contrasts_table(
    design: Design, replicates: Sequence[Replicate], measured: Measured, ds: Sequence[Row]
) -> Table:
    planned = Counter(replicate.condition for replicate in replicates)
    by_test = grouped(ds, *TEST_KEYS)
    rows: list[dict[str, Cell]] = []
    for place in _places(design, list(planned), measured, ds):
        own = by_test.get(tuple(place[key] for key in TEST_KEYS), [])
        rows.append({**place, **summary_of(own, planned[str(place["condition"])], _SIDES)})
    _add_shares(rows, by_test, outcomes_of(design, measured))
    add_holm(rows, lambda row: (row["outcome"], row["steps_after"]))
    about = "Each contrast's effect on each outcome, with the replicate as the unit."
    return Table(
        CONTRASTS, about, CONTRAST_COLUMNS, rows, pads_floats=False, is_always_written=True
    )


def add_holm(tests: Sequence[dict[str, Cell]], family_of: Callable[[Row], Hashable]) -> None:
    families = defaultdict(list)
    for test in tests:
        if test["p"] is not None:
            families[family_of(test)].append(test)
    for family in families.values():
        for test, adjusted in zip(family, holm(defined_values(family, "p")), strict=True):
            test.update(p_holm=adjusted, n_tests=len(family))


def _add_shares(
    tests: Sequence[dict[str, Cell]],
    by_test: Mapping[tuple[Cell, ...], Sequence[Row]],
    outcomes: Mapping[str, Outcome],
) -> None:
    def key(test: Row, outcome: str | None) -> tuple[Cell, ...]:
        return tuple({**test, "outcome": outcome}[name] for name in TEST_KEYS)

    def ds(test: Row, outcome: str | None) -> dict[str, float]:
        each = {
            str(row["replicate"]): value(row, "d") for row in by_test.get(key(test, outcome), ())
        }
        return {replicate: d for replicate, d in each.items() if d is not None}

    def share(test: Row, outcome: str | None, true: str | None) -> Estimate:
        parts, wholes = ds(test, outcome), ds(test, true)
        both = {one: (d, wholes[one]) for one, d in parts.items() if one in wholes}
        return Sample(both, ratio_of_sums).estimate()

    by_key = {key(test, str(test["outcome"])): test for test in tests}
    for test in tests:
        outcome = outcomes[str(test["outcome"])]
        if outcome.is_third_party and is_clear_change(by_key.get(key(test, outcome.beside), {})):
            found = share(test, outcome.name, outcome.beside)
            cells = {
                "share_of_true": found.value,
                "share_of_true_ci_low": found.low,
                "share_of_true_ci_high": found.high,
                "exposed_share_of_true": share(test, outcome.stand_in, outcome.beside).value,
            }
            test.update({name: tidy(cell) for name, cell in cells.items()})


def is_clear_change(test: Row) -> bool:
    """Whether the estimate is not 0 and its interval, if it has one, excludes 0."""
    low, high = value(test, "ci_low"), value(test, "ci_high")
    return bool(value(test, "estimate")) and (low is None or high is None or low * high > 0)


def _places(
    design: Design, conditions: Sequence[str], measured: Measured, ds: Sequence[Row]
) -> Iterator[Row]:
    """Every planned test, even one with no replicate, once any replicate is done."""
    if not measured:
        return
    asked = grouped(ds, "wave", "outcome")
    for condition, (index, panel) in product(conditions, enumerate(design.panels)):
        minds = {one.minds[index].mind for of, one in measured if of.condition == condition}
        for (steps, wave), contrast, outcome in product(
            panel.post.items(), design.contrasts, outcomes_of(design, measured)
        ):
            is_primary_outcome = outcome == design.primary_outcome
            if is_primary_outcome or (wave, outcome) in asked:
                yield {
                    "contrast": contrast.name,
                    "outcome": outcome,
                    "condition": condition,
                    "mind": ", ".join(sorted(filter(None, minds))),
                    "wave": wave,
                    "steps_after": steps,
                    "is_primary": int(is_primary_outcome and steps == max(panel.post)),
                }


def summary_of(rows: Sequence[Row], n_planned: int, sides: Sequence[str]) -> Row:
    """Test the rows' d. Each of the `sides` has a column y_SIDE, whose mean is given too."""
    kept = [row for row in rows if row["d"] is not None]
    ds = defined_values(kept, "d")
    found = infer(ds)
    estimate, sd = tidy(found.estimate), tidy(found.sd)
    needed = None if estimate is None or sd is None else replicates_for_power(estimate, sd)
    return {
        "n_replicates": len(ds),
        "estimate": estimate,
        "ci_low": tidy(found.low),
        "ci_high": tidy(found.high),
        "p": found.p,
        "n_missing": n_planned - len(ds),
        "n_undefined": len(rows) - len(ds),
        "n_negative": sum(d < 0 for d in ds),
        "n_positive": sum(d > 0 for d in ds),
        "sd": sd,
        **{f"mean_{level}": tidy(mean(defined_values(kept, f"y_{level}"))) for level in sides},
        "p_method": found.p_method,
        "interval_method": found.interval_method,
        "replicates_for_80_power": needed,
    }
