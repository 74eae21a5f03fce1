"""Whether agents answer a trait inventory as their personas were written, and stay distinct."""

from collections.abc import Mapping, Sequence
from itertools import permutations, product
from statistics import fmean

import numpy as np
from scipy.spatial.distance import pdist

from netcog_analysis.base.vocabulary import TRAIT_ITEMS, TRAITS
from netcog_analysis.data.css import Floats
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.data.waves import Wave
from netcog_analysis.stats.uncertainty import Observation, Sample, mean

_SPAN = 4
"""Answers run from 1 to 5."""


class Inventory:
    """One wave's answers. A respondent counts only if all ten were usable."""

    def __init__(self, wave: Wave, provenance: Provenance) -> None:
        given = [
            {
                who: row.value
                for who, (row, *_) in wave.answers_to(item).items()
                if row.value is not None and not row.is_missing
            }
            for item in TRAIT_ITEMS
        ]
        whole = sorted(set(given[0]).intersection(*given))
        self.answers: dict[str, Floats] = {
            who: np.array([one[who] for one in given], dtype=float) for who in whole
        }
        self.traits = {who: (its[0::2] - its[1::2]) / _SPAN for who, its in self.answers.items()}
        """From -1 to 1: a trait's item less its reversed one, so agreeing to all gives 0."""
        record = provenance.record.get("personas") or {}
        self._written: Mapping[str, Mapping[str, int]] = record.get("written", {})
        self._speech: Mapping[str, Mapping[str, float]] = record.get("speech", {})

    def agreement(self) -> Sample:
        """How much higher those score who were written with a trait than those written without.

        It is 1 at most, and 0 if everyone answers alike, however flattering the answers.
        """
        observations = {
            who: (*scores, *(self._written[who][trait] for trait in TRAITS))
            for who, scores in self.traits.items()
            if who in self._written
        }
        return Sample(observations, _gap_between_poles)

    def distinctness(self) -> Sample:
        """The mean difference between two agents on a trait, as a share of the scale."""

        def statistic(agents: Sequence[Observation]) -> float | None:
            distances = pdist(np.array(agents), "cityblock") / (2 * len(TRAITS))
            return float(distances.mean()) if len(distances) else None

        return Sample({who: tuple(scores) for who, scores in self.traits.items()}, statistic)

    def speech_distinctness(self) -> Sample:
        """How much more an agent's lines are like their own than like another's."""
        speakers = list(self._speech)

        def statistic(places: Sequence[Observation]) -> float | None:
            kept = [speakers[int(place)] for (place,) in places]
            likeness = self._speech
            return mean(likeness[a][a] - likeness[a][b] for a, b in permutations(kept, 2))

        return Sample({who: (place,) for place, who in enumerate(speakers)}, statistic)


def _gap_between_poles(agents: Sequence[Observation]) -> float | None:
    scores, written = np.hsplit(np.array(agents), 2)
    return mean(
        float(its[poles == 1].mean() - its[poles == -1].mean()) / 2
        for its, poles in zip(scores.T, written.T, strict=True)
        if {1, -1} <= set(poles)
    )


def changes(earlier: Sequence[Inventory], later: Sequence[Inventory]) -> dict[str, float]:
    """For each agent, the mean size of the change in an answer, over all pairs of takes."""
    takes = [*earlier, *later]
    return {
        who: fmean(
            float(np.abs(one.answers[who] - other.answers[who]).mean())
            for one, other in product(earlier, later)
        )
        for who in takes[0].answers
        if all(who in take.answers for take in takes)
    }
