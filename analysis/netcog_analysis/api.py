"""The public functions. They import what they need when called, so the package loads at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from netcog_analysis.base.errors import NetcogError, file_errors
from netcog_analysis.base.formats import WAVE_COLUMNS
from netcog_analysis.base.results import Outputs
from netcog_analysis.base.vocabulary import OVERALL, TIE_QUESTIONS
from netcog_analysis.present.css.result import CssResult

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | PathLike[str]

DEFAULT_WIDTH = 7.0


def load_wave(survey_dir: StrPath, wave: str) -> pd.DataFrame:
    """A wave's rows, with the columns of its CSV.

    `value` is a nullable integer, `is_fail_safe` a boolean and `sim_time` a timestamp. Unused
    targets are missing. An old file's `target_j` is filled in from the order of its rows. A sampled
    wave's rows need the weights of the table `sampled_pairs`.
    """
    import pandas as pd

    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.data.waves import Answer

    with file_errors():
        loaded = SurveyFolder(survey_dir).wave(str(wave))
    frame = pd.DataFrame(list(loaded.answers), columns=list(Answer._fields))
    frame = frame.assign(
        wave_id=loaded.id,
        step=loaded.step,
        sim_time=pd.Timestamp(loaded.sim_time),
        target_j=frame["target_j"].where(frame["target_j"] != ""),
        target=frame["target"].where(frame["target"] != ""),
        value=frame["value"].astype("Int64"),
    )
    return frame[list(WAVE_COLUMNS)]


def score_wave(survey_dir: StrPath, wave: str) -> pd.DataFrame:
    """Tie scores, with one row for each question type, truth layer and respondent.

    The columns are `wave_id, step, question_type, truth_layer, respondent, tp, fp, fn, tn,
    precision, recall, fpr, fnr, pair_accuracy, n_fail_safe, n_pairs_evaluated`. An undefined
    rate is NaN. Nothing is written.
    """
    import pandas as pd

    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.tables import columns
    from netcog_analysis.tables.reference.accuracy import tie_rows

    with file_errors():
        folder = SurveyFolder(survey_dir)
        loaded = folder.wave(str(wave))
        if loaded.sample:
            raise NetcogError(
                f"Wave {loaded.id} is a sample, so its plain counts would mislead. Call analyze, "
                "and then load_table with 'sampled_scores'."
            )
        if not folder.layers(loaded):
            raise NetcogError(
                f"Wave {loaded.id} has nothing to be scored against. Put the edge file of step "
                f"{loaded.step}, or the background ties, in {folder.path / 'ground_truth'}."
            )
    rows = [row for row in tie_rows(folder, loaded, TIE_QUESTIONS) if row["respondent"] != OVERALL]
    names = [*columns.WAVE, "construct", "truth_layer", "respondent", *columns.TIE_SCORE]
    frame = pd.DataFrame(rows, columns=names).astype(dict.fromkeys(columns.RATES, float))
    return frame.rename(columns={"construct": "question_type"})


def score_css(
    table: StrPath | pd.DataFrame,
    *,
    truth: StrPath | pd.DataFrame = "intersection",
    directed: bool | None = None,
    unlisted: Literal["no", "missing"] | None = None,
    permutations: int = 999,
    seed: int = 0,
    columns: Sequence[str] | None = None,
    instrument: str | None = None,
) -> CssResult:
    """Score a `perceiver, sender, receiver, value` table from any source. Nothing is written.

    It may also be a wave's file, of which `instrument` is scored, or matrices in a file or a
    folder. `columns` names those four columns in a table that calls them otherwise.

    `truth` is "intersection" or "union" for the locally aggregated structure, "consensus", or a
    `sender, receiver[, value]` table. `directed`, and what an `unlisted` pair means, are read
    from the table unless given; the result's summary says which was used. `permutations` is the
    number of draws of each null model, and 0 skips them.
    """
    from netcog_analysis.data.css_layouts import Reading
    from netcog_analysis.present.css.assessment import assess

    with file_errors():
        return assess(
            table, truth, directed, Reading(unlisted, columns, instrument), permutations, seed
        )


def analyze(
    survey_dir: StrPath, *, windows: Iterable[int] = (), permutations: int = 999, seed: int = 0
) -> Outputs:
    """Write `report.html`, every table and the evidence note into a survey folder.

    `survey_dir` may also be the run folder that holds it. What the folder's files do not allow
    is left out, and named in the notes. `windows` are lengths in steps for the windowed truth, in
    place of the time since the shock. `permutations` is the number of draws of each null model,
    and 0 skips them.
    """
    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.measures.truths import Scoring
    from netcog_analysis.present.stages import run_everything

    if isinstance(windows, str) or not isinstance(windows, Iterable):
        raise NetcogError(f"windows cannot be {windows!r}. Give a list of steps, such as [600].")
    scoring = Scoring(tuple(windows), permutations, seed)
    with file_errors():
        return run_everything(SurveyFolder(survey_dir), scoring)


def load_table(survey_dir: StrPath, name: str) -> pd.DataFrame:
    """A table that `analyze` wrote, by its file name with or without `.csv`.

    Whole numbers are nullable integers, other numbers floats, and names strings. An undefined
    value is missing.
    """
    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.data.tables import read_table

    with file_errors():
        return read_table(SurveyFolder(survey_dir).path, str(name))


def draw_figures(
    survey_dirs: StrPath | Iterable[StrPath],
    *,
    output_dir: StrPath | None = None,
    width: float = DEFAULT_WIDTH,
) -> Outputs:
    """Draw the figures of one or more runs, each with its data and its caption.

    They go to `output_dir`, or else to `figures/` in the first survey folder. `width` is in inches.
    """
    from netcog_analysis.present.figures.draw import draw_all

    paths = [survey_dirs] if isinstance(survey_dirs, str | PathLike) else list(survey_dirs)
    with file_errors():
        return draw_all(paths, None if output_dir is None else Path(output_dir).expanduser(), width)
