"""A survey folder with the scoring options, caching the costly results that tables share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from netcog_analysis.base.network import degrees, tie_graph
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import COMMUNITY, OBSERVED, WINDOWED
from netcog_analysis.data.css import Floats
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.groups import community_ids
from netcog_analysis.measures.own_ties import ego_graph, ties_to
from netcog_analysis.measures.partitions import Communities, find_communities
from netcog_analysis.measures.rank_tests import TrueOrder
from netcog_analysis.measures.ranks import self_ratings, tau_b, true_scores, values_by_name
from netcog_analysis.measures.truths import Scoring, Truth, matching_truth, truths_of
from netcog_analysis.stats.relabelling import Relabellings, Tested
from netcog_analysis.stats.uncertainty import Sample


class Scorer:
    def __init__(self, folder: SurveyFolder, scoring: Scoring) -> None:
        self.folder = folder
        self.scoring = scoring
        self._truths: dict[Wave, list[Truth]] = {}
        self._relabellings: dict[int, Relabellings] = {}
        self._orders: dict[tuple[Wave, Truth, str], TrueOrder] = {}

    def truths(self, wave: Wave) -> list[Truth]:
        if wave not in self._truths:
            self._truths[wave] = truths_of(self.folder, wave, self.scoring)
        return self._truths[wave]

    def matching_truth(self, wave: Wave, question: str) -> Truth | None:
        return matching_truth(self.folder, wave, question, self.truths(wave))

    def talk_truths(self, wave: Wave) -> list[Truth]:
        """List the truths of all talk and of each window. Empty if there is no edge file."""
        talk = [one for one in self.truths(wave) if one.layer in (OBSERVED, WINDOWED)]
        return talk if wave.edges else []

    def waves_and_talk_truths(self, question: str) -> Iterator[tuple[Wave, Truth]]:
        for wave in self.folder.full_waves:
            if wave.answers_to(question):
                yield from ((wave, truth) for truth in self.talk_truths(wave))

    def relabellings(self, wave: Wave) -> Relabellings:
        n = len(wave.roster)
        if n not in self._relabellings:
            self._relabellings[n] = Relabellings(n, self.scoring.permutations, self.scoring.seed)
        return self._relabellings[n]

    def true_order(self, wave: Wave, truth: Truth, question: str) -> TrueOrder:
        if (key := (wave, truth, question)) not in self._orders:
            scores = true_scores(tie_graph(wave.roster, truth.counts), question)
            self._orders[key] = TrueOrder(wave.roster, scores, self.relabellings(wave))
        return self._orders[key]

    def communities(self, wave: Wave, truth: Truth) -> Communities:
        return _communities(wave.roster, frozenset(truth.counts.items()), self.scoring.seed)

    def rank_scores(
        self, wave: Wave, truth: Truth, question: str, *, keeping_own_ties: bool = False
    ) -> dict[str, Tested | None]:
        """Each respondent's tau-b."""
        order = self.true_order(wave, truth, question)
        return {
            respondent: order.tau_b(
                {name: -rank for name, rank in ranks.items()},
                self._keeping_own_ties(wave, truth, respondent, ranks)
                if keeping_own_ties
                else None,
            )
            for respondent, ranks in usable_answers(wave, question).items()
        }

    def group_scores(
        self, wave: Wave, truth: Truth, *, keeping_own_ties: bool = False
    ) -> dict[str, Tested | None]:
        """Each respondent's mean ARI."""
        communities, relabellings = self.communities(wave, truth), self.relabellings(wave)
        return {
            respondent: communities.mean_ari(
                groups,
                self._keeping_own_ties(wave, truth, respondent, groups)
                if keeping_own_ties
                else relabellings,
            )
            for respondent, groups in usable_answers(wave, COMMUNITY).items()
        }

    def ego_score(self, wave: Wave, truth: Truth, question: str, respondent: str) -> float | None:
        """The tau-b or mean ARI that the `ego` mind would get in this respondent's place."""
        pictured = ego_graph(wave, truth.counts, respondent)
        if question != COMMUNITY:
            order = self.true_order(wave, truth, question)
            return order.mean_tau_b(true_scores(pictured, question))
        untested = Relabellings(len(wave.roster), 0, 0)
        score = self.communities(wave, truth).mean_ari(community_ids(pictured), untested)
        return score.value if score else None

    def _keeping_own_ties(
        self, wave: Wave, truth: Truth, respondent: str, named: Collection[str]
    ) -> Relabellings:
        """Return relabellings that swap only names with the same tie to the respondent."""
        kinds = ties_to(self.folder, wave, truth.counts, respondent)
        return self.relabellings(wave).within(
            [kinds.get(name, name) if name in named else name for name in wave.roster]
        )


def usable_answers(wave: Wave, question: str) -> dict[str, dict[str, int]]:
    """Each respondent's rank or group for each name. Empty for one whose answer failed."""
    return {name: values_by_name(rows) for name, rows in wave.answers_to(question).items()}


def self_position_sample(wave: Wave, truth: Truth) -> Sample:
    """Tau-b between the respondents' ratings of themselves and their true degrees."""
    degree = degrees(tie_graph(wave.roster, truth.counts))
    ratings = self_ratings(wave)
    return Sample({name: (rating, degree[name]) for name, rating in ratings.items()}, tau_b)


def weight_matrix(roster: Sequence[str], counts: Mapping[Pair, int]) -> Floats:
    """Conversations between the agents of the roster."""
    place = {name: index for index, name in enumerate(roster)}
    weights = np.zeros((len(place), len(place)))
    for (one, other), count in counts.items():
        weights[place[one], place[other]] = weights[place[other], place[one]] = count
    return weights


@lru_cache(maxsize=256)  # A wave's controls share its truth, and so do the forks of a run.
def _communities(
    roster: tuple[str, ...], counts: frozenset[tuple[Pair, int]], seed: int
) -> Communities:
    return find_communities(roster, weight_matrix(roster, dict(counts)), seed)
