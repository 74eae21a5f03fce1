"""Tie scores of each wave, beside chance, the null models and two simple guesses."""

from functools import cache

import numpy as np

from netcog_analysis.base import formats
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import INTERACTION_TIE, WINDOWED
from netcog_analysis.data.affiliations import read_affiliated_pairs
from netcog_analysis.data.css import Css, Floats, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.stats.confusion import ALL, THIRD_PARTY
from netcog_analysis.stats.nulls import Nulls
from netcog_analysis.tables.ties.cases import CASE_COLUMNS, QUESTION_COLUMNS, keyed, tie_questions
from netcog_analysis.tables.ties.definitions import tie_table
from netcog_analysis.tables.ties.respondents import agreement, flag_rows, responses_of_wave
from netcog_analysis.tables.ties.rows import tie_rows


def tie_score_tables(folder: SurveyFolder, scoring: Scoring) -> list[Table]:
    @cache
    def affiliated(step: int, roster: tuple[str, ...]) -> Floats | None:
        pairs = read_affiliated_pairs(formats.affiliations_path(folder.path, step), roster)
        return None if pairs is None else tie_matrix(roster, pairs)

    nulls: dict[bytes, Nulls] = {}  # by truth, which questions and waves often share
    each: list[Row] = []
    summaries: list[Row] = []
    flags: list[Row] = []
    likeness: list[Row] = []
    for question in tie_questions(folder, scoring):
        responses = responses_of_wave(question.wave, question.name)
        css = responses.css
        flags += keyed(question.keys, flag_rows(responses))
        likeness += [
            {**question.keys, "pair_scope": scope, **agreement(css, scope)}
            for scope in (ALL, THIRD_PARTY)
        ]
        # Without an edge file the roster is not the town's, so the file cannot be checked.
        by_place = affiliated(question.wave.step, css.roster) if question.wave.edges else None
        for keys, truth in question.cases(css):
            tests = {}
            if _is_tested(keys):
                fresh = Nulls(truth, scoring.permutations, scoring.seed)
                tests = nulls.setdefault(truth.tobytes(), fresh).test(css)
            guesses = {"contacts": _among_contacts(css, truth)}
            guesses |= {} if by_place is None else {"affiliation": by_place}
            rows, summary = tie_rows(responses, truth, tests, guesses)
            each += keyed(keys, rows)
            summaries += keyed(keys, summary)
    return [
        tie_table("ties", CASE_COLUMNS, each),
        tie_table("ties_summary", CASE_COLUMNS, summaries),
        tie_table("respondent_flags", QUESTION_COLUMNS, flags),
        tie_table("agreement", QUESTION_COLUMNS, likeness),
    ]


def _among_contacts(css: Css, truth: Floats) -> Floats:
    """[perceiver, person, person]: 1 where both are tied to the perceiver. Own pairs are NaN."""
    is_contact = truth[css.positions]
    return np.asarray(is_contact[:, :, None] * is_contact[:, None, :])


def _is_tested(keys: Row) -> bool:
    is_talk_in_window = (keys["question_type"], keys["truth_layer"]) == (INTERACTION_TIE, WINDOWED)
    return bool(keys["is_matching_truth"]) or is_talk_in_window
