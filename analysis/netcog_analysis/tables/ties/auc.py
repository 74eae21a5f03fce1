"""How well the probability of yes separates true ties from other pairs."""

from collections.abc import Iterator, Mapping, Sequence

from netcog_analysis.base.formats import probabilities_path
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import GROUP_TIE, OVERALL, RECENT_TIE
from netcog_analysis.data.folder import Layer, SurveyFolder
from netcog_analysis.data.probabilities import read_probabilities
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.truths import matching_layer
from netcog_analysis.stats.uncertainty import mean_of
from netcog_analysis.tables import columns

_COLUMNS = {
    **columns.WAVE,
    "question_type": "The tie question.",
    "truth_layer": "What counts as a true tie.",
    "pairs": "own: pairs that include the respondent. third_party: the rest. all: both.",
    "respondent": f"Who answered. {OVERALL} ends each block.",
    "auc": (
        "The chance that a true tie gets a higher probability than a pair that is not tied, with "
        f"equal ones counting half. 0.5 is chance. For {OVERALL}, the mean over respondents."
    ),
    "auc_ci_low": f"For {OVERALL}, the lower end of the 95% interval over respondents.",
    "auc_ci_high": "Its upper end.",
    "auc_pooled": f"For {OVERALL}, the AUC of all respondents' answers taken together.",
    "n_ties": "Answered pairs that are true ties.",
    "n_non_ties": "Answered pairs that are not.",
    "n_missing": "Pairs whose question failed. They are left out.",
}

_Scored = list[tuple[bool, float | None]]


def auc_table(folder: SurveyFolder) -> Table:
    rows: list[Row] = []
    for wave in folder.full_waves:
        if (path := probabilities_path(folder.path, wave.id)).exists():
            for question, answers in read_probabilities(path, wave.roster).items():
                start: Row = {"wave_id": wave.id, "step": wave.step, "question_type": question}
                rows += (
                    {**start, "truth_layer": layer.name, "pairs": scope, **row}
                    for layer in _layers(folder, wave, question)
                    for scope in ("all", "own", "third_party")
                    for row in _block(answers, layer, scope)
                )
    about = "Area under the ROC curve, for tie questions that were asked pair by pair."
    return Table("tie_auc", about, _COLUMNS, rows)


def _layers(folder: SurveyFolder, wave: Wave, question: str) -> Iterator[Layer]:
    yield from folder.layers(wave).values()
    if question in (GROUP_TIE, RECENT_TIE) and (layer := matching_layer(folder, wave, question)):
        yield layer


def _block(
    answers: Mapping[str, Mapping[Pair, float | None]], layer: Layer, scope: str
) -> Iterator[Row]:
    scored = {
        name: [
            (pair in layer.ties, p_yes)
            for pair, p_yes in answers[name].items()
            if scope == "all" or (name in pair) == (scope == "own")
        ]
        for name in sorted(answers)
    }
    aucs = {name: auc(pairs) for name, pairs in scored.items()}
    for name, pairs in scored.items():
        yield {"respondent": name, "auc": aucs[name], **_counts(pairs)}
    everyone = [pair for pairs in scored.values() for pair in pairs]
    mean = mean_of(aucs).estimate(0, 1)
    overall = {"auc": mean.value, "auc_ci_low": mean.low, "auc_ci_high": mean.high}
    yield {"respondent": OVERALL, **overall, "auc_pooled": auc(everyone), **_counts(everyone)}


def auc(pairs: Sequence[tuple[bool, float | None]]) -> float | None:
    """Undefined unless both a true tie and another pair were answered."""
    from sklearn.metrics import roc_auc_score  # Slow to import, and few waves need it.

    answered = [(is_tie, p_yes) for is_tie, p_yes in pairs if p_yes is not None]
    if len({is_tie for is_tie, _ in answered}) < 2:
        return None
    return float(roc_auc_score(*zip(*answered, strict=True)))


def _counts(pairs: _Scored) -> dict[str, int]:
    answered = [is_tie for is_tie, p_yes in pairs if p_yes is not None]
    return {
        "n_ties": sum(answered),
        "n_non_ties": len(answered) - sum(answered),
        "n_missing": len(pairs) - len(answered),
    }
