"""The headline tie scores of a folder, quickly and without writing anything."""

from pathlib import Path

from netcog_analysis.css.confusion import OWN, THIRD_PARTY, confusion, defined, mean_defined
from netcog_analysis.css.structure import css_of_wave, tie_matrix
from netcog_analysis.prose import minds_statement
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.scores.truths import Scoring, matching_truth, truths_of
from netcog_analysis.tables.table import Row
from netcog_analysis.vocabulary import ALL_INSTRUMENT_LABELS, ALL_TIE_QUESTIONS


def overview(survey_dir: Path) -> tuple[str, list[Row]]:
    """Which minds answered, and respondent means for each wave and question, as in the report."""
    folder, rows = SurveyFolder(survey_dir), list[Row]()
    for wave in folder.main_waves:
        truths = truths_of(folder, wave, Scoring())
        for question in filter(wave.answers_to, ALL_TIE_QUESTIONS):
            if (truth := matching_truth(folder, wave, question, truths)) is None:
                continue
            css = css_of_wave(wave, question)
            true = tie_matrix(css.roster, truth.counts)
            others, own = (confusion(css, true, scope) for scope in (THIRD_PARTY, OWN))
            scores = {
                "mcc": others.mcc,
                "hit_rate": others.hit_rate,
                "false_alarm_rate": others.false_alarm_rate,
                "own_mcc": own.mcc,
            }
            answers = wave.answers_to(question).values()
            rows.append(
                {
                    "wave": wave.id,
                    "step": wave.step,
                    "question_type": question,
                    "question": ALL_INSTRUMENT_LABELS[question],
                    "respondents": len(css.perceivers),
                    "failed": sum(row.is_fail_safe for theirs in answers for row in theirs),
                    **{name: defined(mean_defined(values)) for name, values in scores.items()},
                }
            )
    return minds_statement([folder], with_controls=False), rows
