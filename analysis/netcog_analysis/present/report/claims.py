"""The rules for when a run's report may say that its agents have an ability or a bias.

docs/reference/claims.md names the respondent who must not earn each claim.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from netcog_analysis.base.numbers import Tables, can_reject, is_significant, sign_of, value
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import BRIDGE, CENTRALITY, OBSERVED
from netcog_analysis.data.waves import Wave
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY

ABOVE, NOT_ABOVE, UNTESTABLE = "above chance", "not above chance", "cannot be tested against chance"
TIE_SCOPES = {THIRD_PARTY: "Other people's ties", OWN: "Their own ties"}
_BIASES = {
    "ego_bias": {1: "they overrate their own position"},
    "density_bias": {1: "they report too many ties", -1: "they report too few ties"},
    "transitivity_bias": {1: "they close too many triangles"},
    "closure_bias": {1: "they invent ties between people with a contact in common"},
}


def lead_on_ties(verdict: str) -> str:
    return {
        ABOVE: "Agents reported other people's ties better than chance.",
        NOT_ABOVE: "This run does not show that agents know other people's ties.",
    }.get(verdict, "This run cannot tell whether agents know other people's ties.")


@dataclass(frozen=True)
class TownScore:
    """A ranking, the groups or the self-ratings, against all conversations so far."""

    ability: str
    row: Row
    measure: str

    @property
    def verdict(self) -> str:
        if not can_reject(self.row, self.measure):
            return UNTESTABLE
        if not is_significant(self.row, f"{self.measure}_p"):
            return NOT_ABOVE
        if "own_ties_p" not in self.row:  # Self-position has no own-ties test.
            return ABOVE
        if is_significant(self.row, "own_ties_p"):
            return "known beyond their own ties"
        return "no better than their own ties explain"


def town_scores(tables: Tables, wave: Wave) -> Iterator[TownScore]:
    where = {"wave_id": wave.id, "truth_layer": OBSERVED}
    hubs, brokers = (
        tables.first("scores_ranks_summary", question_type=question, **where)
        for question in (CENTRALITY, BRIDGE)
    )
    groups = tables.first("scores_groups_summary", community_truth="stable", **where)
    for score in (
        TownScore("Who is central", hubs, "tau_b"),
        TownScore("Who links groups", brokers, "tau_b"),
        TownScore("The town's groups", groups, "ari"),
        TownScore("Their own position", tables.first("scores_self_position", **where), "tau_b"),
    ):
        if value(score.row, f"{score.measure}_p"):
            yield score


def biases_shown(row: Row) -> dict[str, str]:
    """Describe the biases that are shown, by column.

    Both a bias and its excess over `exposed` must differ from 0. The excess alone will not do:
    someone who knows everything reports more ties than `exposed`. Closure must also beat rewired
    truths, since popular people have many contacts in common.
    """
    return {
        column: words
        for column, by_sign in _BIASES.items()
        for sign, words in by_sign.items()
        if sign_of(row, column) == sign_of(row, f"{column}_excess") == sign
        and (column != "closure_bias" or is_significant(row, "closure_bias_excess_p"))
    }
