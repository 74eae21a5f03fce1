"""How the truth and the answers on talk change with the length of the window."""

from collections.abc import Iterator

from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import INTERACTION_TIE, RECENT_TIE
from netcog_analysis.data.css import css_of_wave
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import windowed_truth, windows_of
from netcog_analysis.measures.wave_ties import tie_scores
from netcog_analysis.stats.confusion import THIRD_PARTY
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, mean_of
from netcog_analysis.tables import columns, scored

_MULTIPLES = (0.5, 1.0, 2.0)
_COLUMNS = {
    **columns.WAVE,
    "wave_window_steps": "A window that the wave is scored with in the other tables",
    "multiple": "0.5, 1 or 2",
    "window_steps": "Their product, rounded down but at least 1: the window of this row",
    "n_ties": "Pairs that began a conversation in the steps (step - window_steps, step]",
    "target_agent": "The agent of the latest isolation before the wave, or else of the first",
    "target_degree": "That agent's ties in the window",
    "spans_shock": "1 if the window holds time from both before and after any isolation",
    "spans_release": "1 if it holds time from both before and after a release",
    "question_type": f"{INTERACTION_TIE} or {RECENT_TIE}; empty if neither was asked",
    **scored.interval_columns("third_party_mcc", "Mean MCC on pairs without the respondent"),
    "n_respondents": "Respondents who were asked",
    "third_party_mcc_n_undefined": "Those with no MCC, who are left out of the mean",
}


def window_table(scorer: Scorer) -> Table:
    return Table(
        "scores_by_window",
        "Each ordinary wave at half, once and twice its window, to show how much rests on that "
        f"choice. {INTERVAL_CAVEAT}",
        _COLUMNS,
        [
            row
            for wave in scorer.folder.main_waves
            if not wave.sample
            for row in _rows(scorer, wave)
        ],
        needs="a chat file, and a window: one that is given, or a shock, or waves at two steps",
    )


def _rows(scorer: Scorer, wave: Wave) -> Iterator[Row]:
    folder = scorer.folder
    shock = folder.latest_shock_before(wave.step) or folder.shock
    asked = filter(wave.answers_to, (INTERACTION_TIE, RECENT_TIE))
    answers = {question: css_of_wave(wave, question) for question in asked}
    for own_window in windows_of(folder, wave, scorer.scoring):
        for multiple in _MULTIPLES:
            window = max(1, int(own_window * multiple))
            truth = windowed_truth(folder, wave, window)
            if truth is None:
                return
            row: Row = {
                **scored.leading(folder, wave, truth),
                "wave_window_steps": own_window,
                "multiple": multiple,
                "n_ties": len(truth.counts),
            }
            if shock:
                degree = sum(shock.target in pair for pair in truth.counts)
                within = range(wave.step - window + 1, wave.step)
                releases = (one.ended for one in folder.shocks if one.is_released)
                row = {
                    **row,
                    "target_agent": shock.target,
                    "target_degree": degree if shock.target in wave.roster else None,
                    "spans_shock": int(any(one.step in within for one in folder.shocks)),
                    "spans_release": int(any(step in within for step in releases)),
                }
            if not answers:
                yield row
            for question, css in answers.items():
                estimate = mean_of(tie_scores(css, truth, THIRD_PARTY, "mcc")).estimate(-1, 1)
                yield {
                    **row,
                    "question_type": question,
                    **scored.interval_cells("third_party_mcc", estimate),
                    "n_respondents": len(css.perceivers),
                    "third_party_mcc_n_undefined": len(css.perceivers) - estimate.n,
                }
