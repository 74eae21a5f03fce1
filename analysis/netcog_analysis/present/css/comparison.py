"""Several cognitive social structures, of people or of agents, in one table and one figure."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.numbers import interval_text
from netcog_analysis.base.results import Outputs
from netcog_analysis.base.sheet import NoHeaderError
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.css import Floats
from netcog_analysis.data.css_layouts import Reading
from netcog_analysis.measures import biases
from netcog_analysis.measures.small_world import small_world_bias
from netcog_analysis.present.css.text import TRUTHS
from netcog_analysis.stats.confusion import THIRD_PARTY, confusion
from netcog_analysis.tables.ties.css_inputs import OWN_TRUTHS, CssInputs, read_study
from netcog_analysis.tables.ties.rows import mean_cells

MOST_SETS = 12
_RATES = ("hit_rate", "false_alarm_rate")
_STEPS = {"1": "1 step away", "2": "2 steps away", "3+": "3+ steps away"}
MEASURES = {
    "mcc": "MCC",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
    **{f"hit_rate_{steps}": f"Hit rate, {words}" for steps, words in _STEPS.items()},
    **{f"false_alarm_rate_{steps}": f"False alarms, {words}" for steps, words in _STEPS.items()},
    "ego_bias": "Ego bias (share of the ranks)",
    "transitivity_bias": "Transitivity bias",
    "small_world_bias": "Small-world bias",
}
_COLUMNS = {
    "label": "The data set",
    "n_people": "The size of its group",
    "measure": "Accuracy is on third-party pairs. Ranks run from 0 to 1 in a group of any size",
    "value": "The mean over respondents",
    "ci_low": "Lower end of its 95% t interval",
    "ci_high": "Upper end of that interval",
    "n_respondents": "Those for whom the measure is defined",
}


@dataclass(frozen=True)
class Comparison:
    table: Table
    truth: str
    is_directed: bool
    notes: list[str]

    def grid(self) -> list[list[str]]:
        """The table as text, with a column for each data set."""
        sizes = {str(row["label"]): row["n_people"] for row in self.table.rows}
        cells = {
            (row["measure"], row["label"]): f"{interval_text(row)}, n={row['n_respondents']}"
            for row in self.table.rows
        }
        return [
            ["Respondent means (95% interval)", *sizes],
            ["People", *map(str, sizes.values())],
            *([title, *(cells[key, label] for label in sizes)] for key, title in MEASURES.items()),
        ]

    def write(self, directory: Path) -> Outputs:
        from netcog_analysis.present.figures.dot_panels import write_dot_panels

        rates = [[f"{rate}_{steps}" for steps in _STEPS] for rate in _RATES]
        return write_dot_panels(directory, self.table, MEASURES, per_row=3, same_scale=rates)


def compare(
    sources: Mapping[str, Path],
    truth: str,
    directed: bool | None,
    reading: Reading,
    minds: str = "",
) -> Comparison:
    """Score each data set against the same kind of truth.

    `sources` is by label, and `minds` says who answered the waves among them.
    """
    if len(sources) > MOST_SETS:
        raise NetcogError(f"Give at most {MOST_SETS} data sets, not {len(sources)}.")
    if truth.casefold().replace("-", "_") not in OWN_TRUTHS:
        raise NetcogError(
            "Data sets are compared against the same kind of truth, which each makes from its own "
            "answers. Give --truth intersection, union or consensus."
        )

    def read(path: Path, is_directed: bool | None) -> CssInputs:
        # A comparison mixes layouts, so each option applies only to the files that it fits.
        is_wave = path.name.startswith("perception_survey_")
        its = reading if is_wave else replace(reading, instrument=None)
        if its.columns and path.is_file():
            with suppress(NoHeaderError):
                return read_study(path, truth, is_directed, its)
        return read_study(path, truth, is_directed, replace(its, columns=None))

    studies = {label: read(path, directed) for label, path in sources.items()}
    is_directed = all(one.responses.css.is_directed for one in studies.values())
    notes = []
    if any(one.responses.css.is_directed != is_directed for one in studies.values()):
        notes.append("Some data sets have no direction, so all are read without one.")
        studies = {label: read(path, False) for label, path in sources.items()}
    notes += [f"{label}: {note}" for label, one in studies.items() for note in one.notes]
    kind = next(iter(studies.values())).truth_kind
    about = (
        f"Each data set is scored against {TRUTHS[kind]}, with "
        f"{'directed' if is_directed else 'undirected'} ties. Accuracy is on third-party pairs. "
        "A mean leaves out respondents for whom it is undefined, as MCC is for one who names no "
        f"tie of others. Intervals are 95%, and describe that one group. {minds}"
    ).strip()
    rows = [row for label, study in studies.items() for row in _rows(label, study)]
    return Comparison(Table("comparison", about, _COLUMNS, rows), kind, is_directed, notes)


def _rows(label: str, study: CssInputs) -> Iterator[Row]:
    css, truth = study.responses.css, study.scored_against
    counts, by_distance = confusion(css, truth, THIRD_PARTY), biases.by_distance(css, truth)
    bias = biases.biases(css, truth)
    each: dict[str, Floats] = {
        "mcc": counts.mcc,
        **{
            f"{rate}{ending}": getattr(its, rate)
            for rate in _RATES
            for ending, its in {"": counts, **{f"_{n}": by_distance[n] for n in _STEPS}}.items()
        },
        "ego_bias": bias["ego_bias"] / (len(css.roster) - 1),
        "transitivity_bias": bias["transitivity_bias"],
        "small_world_bias": small_world_bias(css, truth),
    }
    for measure in MEASURES:
        limits = (0, 1) if "rate" in measure else (-1, 1) if measure == "mcc" else ()
        mean, low, high, n_undefined = mean_cells(measure, each[measure], *limits).values()
        yield {
            **{"label": label, "n_people": len(css.roster), "measure": measure},
            **{"value": mean, "ci_low": low, "ci_high": high},
            "n_respondents": len(css.perceivers) - int(n_undefined or 0),
        }
