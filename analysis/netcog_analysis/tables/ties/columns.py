"""The columns of the tie tables, with their meanings."""

from netcog_analysis.base.table import Columns, pick
from netcog_analysis.tables.columns import COUNTS

CHANCE_SCORES = (
    "hit_rate",
    "false_alarm_rate",
    "precision",
    "accuracy",
    "balanced_accuracy",
    "mcc",
    "d_prime",
)
GUESS_SCORES = ("hit_rate", "false_alarm_rate", "balanced_accuracy", "mcc")
GUESSES = {
    "affiliation": "a shared home or workplace makes a tie",
    "contacts": "any two people who are truly tied to the respondent are tied to each other",
}
"""Ways to score well without perceiving anyone else's ties."""
EXCESS_BIASES = (
    "ego_bias",
    "ego_bias_vs_truth",
    "density_bias",
    "transitivity_bias",
    "closure_bias",
)
_SHARES = ("hit_rate", "false_alarm_rate", "precision", "accuracy", "all_no_accuracy")
SCORE_RANGES = {**dict.fromkeys((*_SHARES, "balanced_accuracy"), (0.0, 1.0)), "mcc": (-1.0, 1.0)}


def _means(columns: Columns) -> dict[str, str]:
    means: dict[str, str] = {}
    for name, meaning in columns.items():
        means |= {
            name: f"Mean over respondents. {meaning}",
            f"{name}_ci_low": "Lower end of its 95% interval",
            f"{name}_ci_high": "Upper end of its 95% interval",
            f"{name}_n_undefined": "Respondents for whom it is undefined, and who are left out",
        }
    return means


RESPONDENT = {"respondent": "Who answered"}
_RESPONDENTS = {"n_respondents": "Respondents who were asked"}
_SCOPE = {
    "pair_scope": "The pairs that are scored: all, those that hold the respondent (own), or the "
    "rest (third_party)"
}
_PAIRS = {"n_pairs": "Pairs that are scored: answered, and with a known truth"}
_COVERAGE = {
    **_PAIRS,
    "coverage": "n_pairs over all the pairs in scope",
    "n_failed": "Pairs without an answer because the asking failed, or the answer is unreadable",
    "n_unsure": "Pairs whose value is empty. In a wave that means unsure, and they are among "
    "n_pairs as a no. In a table from elsewhere they are missing",
    "n_unasked": "Pairs without a row",
    "n_without_truth": "Pairs that were answered, but whose truth is unknown",
}
_SCORES = {
    "hit_rate": "H = tp / (tp + fn)",
    "false_alarm_rate": "F = fp / (fp + tn)",
    "precision": "tp / (tp + fp)",
    "accuracy": "The share of pairs that are right, (tp + tn) / n_pairs. It is not corrected "
    "for chance",
    "all_no_accuracy": "The accuracy of saying no to every pair: 1 - the true density",
    "balanced_accuracy": "(H + 1 - F) / 2",
    "mcc": "Matthews correlation of the answers with the truth",
    "d_prime": "z(H) - z(F), with 0.5 added to each count; undefined with no yeses or no noes",
    "criterion": "-(z(H) + z(F)) / 2, with 0.5 added to each count; above 0 is reluctance to "
    "say yes",
}
_BASELINES = {
    **{
        f"chance_{name}": f"{name} of the counts expected if as many yeses fell at random"
        for name in CHANCE_SCORES
    },
    **{
        f"affiliation_{name}": f"{name} of the guess that {GUESSES['affiliation']}, on the same "
        "pairs"
        for name in GUESS_SCORES
    },
}
_CONTACTS = {
    f"contacts_{name}": f"For third-party pairs, {name} of the guess that {GUESSES['contacts']}"
    for name in GUESS_SCORES
}
_SURE_COVERAGE = {"sure_coverage": "Pairs answered yes or no, over all the pairs in scope"}
_SURE = {
    f"sure_{name}": f"{name} with the unsure answers dropped. Respondents then choose which pairs "
    "they are scored on, so read it with sure_coverage"
    for name in _SCORES
}
_NULLS = {"qap": "relabelled truths (QAP)", "rewired": "degree-preserving rewirings of the truth"}

TIES = {
    **_SCOPE,
    **RESPONDENT,
    **_COVERAGE,
    **COUNTS,
    **_SCORES,
    **_BASELINES,
    **{f"{model}_p": f"One-sided p of mcc against {what}" for model, what in _NULLS.items()},
    **_CONTACTS,
    **_SURE_COVERAGE,
    **_SURE,
}
TIES_SUMMARY = {
    **_SCOPE,
    **_RESPONDENTS,
    "n_respondents_scored": "Those with at least one scored pair",
    **{name: f"Over all respondents. {what}" for name, what in {**_COVERAGE, **COUNTS}.items()},
    **_means(_SCORES),
    **{f"pooled_{name}": f"{name} of the summed counts" for name in _SCORES},
    **{name: f"Mean over respondents: {what}" for name, what in _BASELINES.items()},
    **_means({"mcc_over_affiliation": "mcc - affiliation_mcc"}),
    **{
        f"{model}_{name}": meaning
        for model, what in _NULLS.items()
        for name, meaning in {
            "draws": f"B, the number of {what} in which the mean mcc is defined",
            "null_mean": "The mean of their mean mcc",
            "null_95": "The 95th percentile of their mean mcc",
            "p": "(b + 1) / (B + 1), where b of them reach the observed mean mcc",
            "smallest_p": "The p that the best of these scores would get. If it is above 0.05, "
            "the test could not have rejected chance",
            "n_significant": "Respondents whose own p is at most 0.05, uncorrected",
        }.items()
    },
    **{name: f"Mean over respondents. {what}" for name, what in _CONTACTS.items()},
    **_means({"mcc_over_contacts": "mcc - contacts_mcc"}),
    **_SURE_COVERAGE,
    **_means(_SURE),
}
FLAGS = {
    **RESPONDENT,
    "n_rows_answered": "Rows with a 0 or a 1, before the two orders of a pair are merged",
    "n_rows_failed": "Rows where the asking failed",
    "n_rows_unsure": "Rows whose value is empty, which in a wave means unsure",
    "yes_share": "Share of the answered pairs that are called tied",
    "asymmetric_share": "Of the pairs answered in both orders, the share where the two differ",
    "is_all_yes": "1 if every answered pair is called tied",
    "is_all_no": "1 if none is",
    "is_same_list": "1 if the same people, some but not all, are named for every person",
    "mcc_with_consensus": "Correlation with the consensus of the other respondents",
}
AGREEMENT = {
    **_SCOPE,
    **_RESPONDENTS,
    "n_couples": "Couples of respondents with an answered pair in common",
    "mean_agreement": "Mean share of those pairs on which a couple agrees",
    "chance_agreement": "The same if each placed their yeses at random",
    "mean_pairwise_mcc": "Mean correlation of a couple's answers",
    "pairwise_mcc_n_undefined": "Couples left out of it because one of them never varies",
    "n_identical_respondents": "Respondents who agree with some other on every common pair",
    "mean_mcc_with_consensus": "Mean correlation of a respondent with the consensus of the others",
}
AGGREGATIONS = {
    "aggregation": "A tie is reported by both of its people (las_intersection), by either "
    "(las_union), by its sender or its receiver (directed ties only), by at least half of those "
    "who answer (consensus), or by a vote weighted by competence (romney_batchelder)",
    "edges": "Ties in the aggregation",
    "density": "Ties over the pairs that it decides",
    "reciprocity": "Share of its ties that are returned; directed ties only",
    "transitivity": "Share of its paths i-j-l that are closed",
    "n_undecided": "Pairs that it cannot decide for lack of answers",
    **_PAIRS,
    **COUNTS,
    **_SCORES,
}
_BIASES = {
    "own_degree_rank": "The respondent's rank by degree in their own answers; 1 is highest",
    "degree_rank_by_others": "Their mean rank in the others' answers",
    "true_degree_rank": "Their rank in the truth",
    "ego_bias": "degree_rank_by_others - own_degree_rank; above 0 is self-inflation",
    "ego_bias_vs_truth": "true_degree_rank - own_degree_rank",
    "density": "Share of the scored pairs that are called tied",
    "true_density": "Share of them that are tied",
    "density_bias": "density - true_density",
    "reciprocity": "Share of perceived ties that are returned; directed ties only",
    "true_reciprocity": "The same in the truth",
    "reciprocity_bias": "reciprocity - true_reciprocity",
    "transitivity": "Share of perceived paths i-j-l that are closed",
    "true_transitivity": "The same in the truth",
    "matched_transitivity": "The same in the truth, with ties dropped or added at random to reach "
    "the perceived density",
    "transitivity_bias": "transitivity - matched_transitivity",
    "false_alarms_common_neighbour": "F on untied pairs that have a common neighbour in the truth",
    "false_alarms_no_common_neighbour": "F on the other untied pairs",
    "closure_bias": "The first of those two rates minus the second",
}
_EXCESS = {
    column: meaning
    for name in EXCESS_BIASES
    for column, meaning in {
        f"exposed_{name}": f"{name} of respondents who report just the true ties that they were "
        "exposed to. Empty without an exposure file",
        f"{name}_excess": f"{name} - exposed_{name}: what a partial view does not explain",
    }.items()
}
BIASES = {**RESPONDENT, **_BIASES, **_EXCESS}
BIASES_SUMMARY = {
    **_RESPONDENTS,
    "n_self_inflating": "Those who rank themselves higher than the others rank them",
    **_means(_BIASES | _EXCESS),
    "closure_bias_excess_p": "The share of rewired truths, with the same degrees, that give as "
    "high a closure_bias. Empty unless the interval of the excess is above 0",
}
BY_DISTANCE = {
    "distance": "Steps in the truth, direction ignored, from the respondent to the nearer member "
    "of the pair: 0 (own pairs), 1, 2, 3+ or unreachable",
    **_PAIRS,
    **COUNTS,
    **pick(_SCORES, "hit_rate", "false_alarm_rate", "mcc", "d_prime", "criterion"),
    "exposed_hit_rate": "The share of these true ties that the respondents were exposed to",
}
