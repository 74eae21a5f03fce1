"""What the tie tables of a survey folder run over: each wave, tie question and truth."""

from collections.abc import Iterator
from dataclasses import dataclass

from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, CIRCLE
from netcog_analysis.data.css import Css, Floats, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.aggregations import LAS_INTERSECTION, las_intersection
from netcog_analysis.measures.truths import Scoring, Truth, matching_truth, truths_of
from netcog_analysis.tables import columns

QUESTION_COLUMNS = {
    **columns.WAVE,
    "control": "The kind of control that the wave is; empty for an ordinary wave",
    "question_type": "The tie question",
}
CASE_COLUMNS = {
    **QUESTION_COLUMNS,
    "truth_layer": "What counts as a true tie: a conversation so far (observed_interaction), one "
    "in the window (observed_interaction_window), a tie in the agents' history "
    "(background_social_tie), a conversation or such a tie (background_or_interaction), such a "
    "tie or two conversations (background_or_repeated_interaction), or that "
    "both of the pair say so in this question (las_intersection)",
    "window_steps": "The length of the window, which ends at the wave",
    "is_matching_truth": "1 for the truth that the question asks about",
}


@dataclass(frozen=True, eq=False)
class Question:
    """One tie question of one wave."""

    wave: Wave
    name: str
    keys: Row
    truths: list[Truth]
    matching: Truth | None

    def cases(self, css: Css) -> Iterator[tuple[Row, Floats]]:
        """Yield each truth's key cells and matrix, ending with the LAS intersection."""
        for truth in self.truths:
            if truth.layer == CIRCLE and truth is not self.matching:
                continue
            keys = self._keys(truth.layer, truth.window, truth is self.matching)
            yield keys, tie_matrix(css.roster, truth.counts)
        yield self._keys(LAS_INTERSECTION, None, False), las_intersection(css)

    def _keys(self, layer: str, window: int | None, is_matching: bool) -> Row:
        return {
            **self.keys,
            "truth_layer": layer,
            "window_steps": window,
            "is_matching_truth": int(is_matching),
        }


def tie_questions(folder: SurveyFolder, scoring: Scoring) -> Iterator[Question]:
    for wave in folder.full_waves:
        truths = truths_of(folder, wave, scoring)
        control = folder.provenance[wave.id].control
        for name in filter(wave.answers_to, ALL_TIE_QUESTIONS):
            keys: Row = {
                "wave_id": wave.id,
                "step": wave.step,
                "control": control,
                "question_type": name,
            }
            yield Question(wave, name, keys, truths, matching_truth(folder, wave, name, truths))


def keyed(keys: Row, rows: list[Row]) -> list[Row]:
    return [{**keys, **row} for row in rows]
