"""The columns and cells that the tables of ranks, groups, exposure and controls share."""

from collections.abc import Mapping

from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import COMMUNITY
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring, Truth
from netcog_analysis.stats.relabelling import Tested, mean_tested
from netcog_analysis.stats.uncertainty import Estimate, mean, mean_of
from netcog_analysis.tables import columns

WAVE = {**columns.WAVE, "control": "The kind of control; empty for an ordinary wave"}
TRUTH = {
    "truth_layer": "What counts as a true tie: a conversation so far (observed_interaction), one "
    "in the window (observed_interaction_window), a tie in the agents' history "
    "(background_social_tie), or history or conversation (background_or_interaction)",
    "window_steps": "For the windowed layer, the length of the window that ends at the wave",
}
QUESTION = {"question_type": "The instrument"}
RESPONDENT = {"respondent": "Who answered"}
SCOPE = {"pair_scope": "own: pairs that include the respondent. third_party: the rest. all: both"}
COVERAGE = {
    "n_respondents": "Respondents who were asked",
    "n_failed": "Those with no usable answer, who are never scored",
    "coverage": "Share of the names, over all respondents, that got a usable answer",
}
MEAN_RULE = (
    "Means are over the respondents whose score is defined. In the test of a mean, all "
    "respondents share the relabelling of a draw."
)


def leading(folder: SurveyFolder, wave: Wave, truth: Truth) -> Row:
    return {
        "wave_id": wave.id,
        "step": wave.step,
        "control": folder.provenance[wave.id].control,
        "truth_layer": truth.layer,
        "window_steps": truth.window,
    }


def null_statement(scoring: Scoring) -> str:
    return (
        f"Chance and p come from {scoring.permutations} permutations of the names, with seed "
        f"{scoring.seed}. Failed answers are missing, even where a default was filled in."
    )


def coverage_cells(wave: Wave, answers: Mapping[str, Mapping[str, int]]) -> Row:
    return {
        "n_respondents": len(answers),
        "n_failed": sum(not given for given in answers.values()),
        "coverage": sum(map(len, answers.values())) / (len(answers) * len(wave.roster)),
    }


def interval_columns(name: str, meaning: str) -> dict[str, str]:
    return {
        name: meaning,
        f"{name}_ci_low": "Lower end of its 95% interval",
        f"{name}_ci_high": "Upper end of its 95% interval",
    }


def interval_cells(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, f"{name}_ci_low": estimate.low, f"{name}_ci_high": estimate.high}


def null_columns(name: str) -> dict[str, str]:
    return {
        f"{name}_chance": f"The {name} expected of the same answer with the names permuted",
        f"{name}_p": "One-sided p: (b + 1) / (B + 1), where b of B permutations score as high",
        f"{name}_smallest_p": "The p that the best of these scores would get. If it is above "
        "0.05, the test could not have rejected chance",
    }


def score_cells(name: str, score: Tested | None, chance: float | None = None) -> Row:
    """Return a score's cells. `chance` is its exact expectation, or None to use the draws."""
    if score is None:
        return {}
    expected = score.chance if chance is None else chance
    return {
        name: score.value,
        f"{name}_chance": expected,
        f"{name}_p": score.p,
        f"{name}_smallest_p": score.smallest_p,
    }


def summary_columns(name: str, meaning: str) -> dict[str, str]:
    return {
        **interval_columns(name, meaning),
        **null_columns(name),
        f"{name}_n_undefined": f"Respondents with no {name}, those who failed included",
    }


def summary_cells(
    name: str, scores: Mapping[str, Tested | None], lowest: float, chance: float | None = None
) -> Row:
    values = {respondent: score.value for respondent, score in scores.items() if score}
    return {
        **score_cells(name, mean_tested(scores.values()), chance),
        **interval_cells(name, mean_of(values).estimate(lowest, 1)),
        f"{name}_n_undefined": len(scores) - len(values),
    }


def own_ties_columns(name: str) -> dict[str, str]:
    return {
        f"ego_{name}": f"The mean {name} that the ego mind, which knows only its own ties, would "
        "get in the place of these respondents",
        "own_ties_chance": f"The mean {name} expected of the same answers, if each name changes "
        "places only with one that is tied to the respondent in the same way",
        "own_ties_p": "One-sided p against those permutations. If it is large, the respondents' "
        "own ties can explain their score",
        "own_ties_smallest_p": "The p that the best of those permutations would get",
    }


def own_ties_cells(scorer: Scorer, wave: Wave, truth: Truth, question: str) -> Row:
    name, scores = (
        ("ari", scorer.group_scores(wave, truth, keeping_own_ties=True))
        if question == COMMUNITY
        else ("tau_b", scorer.rank_scores(wave, truth, question, keeping_own_ties=True))
    )
    ego = (scorer.ego_score(wave, truth, question, who) for who, score in scores.items() if score)
    return {f"ego_{name}": mean(ego), **score_cells("own_ties", mean_tested(scores.values()))}
