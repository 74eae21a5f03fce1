"""The headline tie scores of a folder, quickly and without writing anything."""

from pathlib import Path

from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, ALL_TIE_QUESTIONS
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import minds_statement
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.truths import Scoring, Truth, matching_truth, truths_of
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY, confusion, defined, mean_defined


def overview(survey_dir: Path) -> tuple[str, list[Row]]:
    """Which minds answered, and respondent means for each wave and question, as in the report."""
    folder, rows = SurveyFolder(survey_dir), list[Row]()
    for wave in folder.main_waves:
        truths = truths_of(folder, wave, Scoring())
        for question in filter(wave.answers_to, ALL_TIE_QUESTIONS):
            if (truth := matching_truth(folder, wave, question, truths)) is None:
                continue
            others, own = (_scores(wave, question, truth, one) for one in (THIRD_PARTY, OWN))
            answers = wave.answers_to(question).values()
            rows.append(
                {
                    "wave": wave.id,
                    "step": wave.step,
                    "question_type": question,
                    "question": ALL_INSTRUMENT_LABELS[question]
                    + " (sampled, weighted)" * bool(wave.sample),
                    "respondents": len(answers),
                    "failed": sum(row.is_fail_safe for theirs in answers for row in theirs),
                    **others,
                    "own_mcc": own["mcc"],
                }
            )
    return minds_statement([folder], with_controls=False), rows


def _scores(wave: Wave, question: str, truth: Truth, scope: str) -> dict[str, float | None]:
    names = ("mcc", "hit_rate", "false_alarm_rate")
    if wave.sample:
        weighted = TieAnswers(wave, question, truth.counts).scores(scope)
        return {name: weighted[name].value for name in names}
    css = css_of_wave(wave, question)
    counts = confusion(css, tie_matrix(css.roster, truth.counts), scope)
    return {name: defined(mean_defined(getattr(counts, name))) for name in names}
