"""Which true ties each respondent could have known of, and the score that this allows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, BIOGRAPHY, INTERACTION_TIE, ROUTES
from netcog_analysis.data.css import Css, Floats, Mask, tie_matrix
from netcog_analysis.data.evidence import Evidence
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import Asked
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.stats.confusion import Confusion, count, scope_mask

ANY_ROUTE = "any"
BIOGRAPHY_ONLY = "biography_only"
WORDS_ONLY = "words_only"


def questions_and_truths(scorer: Scorer, wave: Wave) -> Iterator[Asked]:
    """Yield each tie question with its truth. The interaction question also gets each window."""
    for question in filter(wave.answers_to, ALL_TIE_QUESTIONS):
        truths = [scorer.matching_truth(wave, question)]
        if question == INTERACTION_TIE:
            truths += [one for one in scorer.truths(wave) if one.window]
        yield from (Asked(question, wave.step, truth) for truth in truths if truth)


@dataclass(frozen=True, eq=False)
class Exposed:
    """One question's answers, beside the true ties that each respondent was exposed to."""

    css: Css
    true: Floats
    """[pair]"""
    by_route: dict[str, Mask]
    """[perceiver, pair], for each of ROUTES, and for ANY_ROUTE, BIOGRAPHY_ONLY and WORDS_ONLY."""

    def actual(self, scope: str, route: str | None = None) -> Confusion:
        """Count the real answers. With a route, count only the ties exposed by that route."""
        among = scope_mask(self.css, scope) & (self.by_route[route] if route else True)
        return count(self.css.pair_answers, self.true, among)

    @cached_property
    def stand_ins(self) -> Css:
        """Return ideal answers: yes to exactly the true ties that each was exposed to."""
        return self.css.with_answers(self.by_route[ANY_ROUTE])

    def ceiling(self, scope: str) -> Confusion:
        return count(self.stand_ins.pair_answers, self.true, scope_mask(self.css, scope))


def exposed_ties(css: Css, asked: Asked, evidence: Evidence) -> Exposed:
    pairs = [sorted((css.roster[i], css.roster[j])) for i, j in zip(*css.pairs, strict=True)]
    ties = [
        (column, (one, other))
        for column, (one, other) in enumerate(pairs)
        if (one, other) in asked.truth.counts
    ]
    marked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for row, respondent in enumerate(css.perceivers):
        for column, pair in ties:
            if supporting := asked.supporting(evidence.exposures.get((respondent, pair), ())):
                routes = {one.route for one in supporting}
                if routes == {BIOGRAPHY}:
                    routes.add(BIOGRAPHY_ONLY)
                if all(one.method == "words" for one in supporting):
                    routes.add(WORDS_ONLY)
                for route in (ANY_ROUTE, *routes):
                    marked[route].append((row, column))
    by_route = {}
    for route in (ANY_ROUTE, *ROUTES, BIOGRAPHY_ONLY, WORDS_ONLY):
        by_route[route] = np.zeros(css.pair_answers.shape, dtype=bool)
        if marked[route]:
            by_route[route][tuple(zip(*marked[route], strict=True))] = True
    return Exposed(css, css.by_pair(tie_matrix(css.roster, asked.truth.counts)), by_route)
