"""A sampled wave's answers about ties, weighted and set against the truth."""

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from netcog_analysis.base.pairs import Pair
from netcog_analysis.data.css import Floats, Indices, Mask
from netcog_analysis.data.evidence import Evidence
from netcog_analysis.data.sample_design import Draw, SampleDesign
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import (
    EXPOSURE_UNKNOWN,
    FALSE_ALARM,
    LABELS,
    MISS,
    Asked,
    label_wave,
)
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY, Confusion, from_margins
from netcog_analysis.stats.relabelling import Tested
from netcog_analysis.stats.sample_estimates import Score, made_of, share
from netcog_analysis.stats.sample_totals import Frame

NEAR, FAR, TARGET = "near", "far", "target"
SCOPES = (ALL, OWN, THIRD_PARTY, NEAR, FAR, TARGET)
"""The last three divide the third-party pairs."""

_LABELS = {label: place for place, label in enumerate([*LABELS[MISS], *LABELS[FALSE_ALARM]], 1)}


def design_of(wave: Wave) -> SampleDesign:
    assert wave.sample is not None
    return wave.sample


def scope_of(design: SampleDesign, respondent: str, pair: Pair) -> str:
    if respondent in pair:
        return OWN
    if any(name in pair for name in design.covered):
        return TARGET
    return FAR if design.draws[respondent].contacts.isdisjoint(pair) else NEAR


@lru_cache(maxsize=8)
def pair_frame(wave: Wave) -> Frame:
    design = design_of(wave)
    return Frame(design.respondents, design.draws)


@lru_cache(maxsize=8)
def people_frame(wave: Wave) -> Frame:
    """Return the sampling frame of the people drawn, without the separately drawn far ties."""
    design = design_of(wave)
    draws = {name: Draw(draw.strata) for name, draw in design.draws.items()}
    return Frame(design.respondents, draws)


@lru_cache(maxsize=8)
def _masks(wave: Wave) -> dict[str, Mask]:
    design = design_of(wave)
    places = pair_frame(wave).of(lambda name, pair: SCOPES.index(scope_of(design, name, pair)))
    masks = {scope: places == place for place, scope in enumerate(SCOPES)}
    return masks | {ALL: places > 0, THIRD_PARTY: places > SCOPES.index(THIRD_PARTY)}


def agreement(frame: Frame, said: Mask, true: Mask, among: Mask) -> tuple[Score, Score, Score]:
    """The hit rate, the false-alarm rate and the share of pairs that are tied."""
    hits, false_alarms = share(frame, said, among & true), share(frame, said, among & ~true)
    return hits, false_alarms, share(frame, true, among)


def counts_of(hits: Floats, false_alarms: Floats, density: Floats, pairs: float) -> Confusion:
    ties, others = density * pairs, (1 - density) * pairs
    return Confusion(
        hits * ties, false_alarms * others, (1 - hits) * ties, (1 - false_alarms) * others
    )


class TieAnswers:
    """One question against one truth. A failed or unasked pair is in no score."""

    def __init__(
        self, wave: Wave, question: str, ties: Collection[Pair], *, sure_only: bool = False
    ) -> None:
        self._wave, self._ties, self.frame = wave, ties, pair_frame(wave)
        beliefs = wave.beliefs(question, sure_only=sure_only)
        self.said = self.frame.of(lambda name, pair: beliefs.get(name, {}).get(pair))
        self.true = self.frame.of(lambda _, pair: pair in ties) == 1

    def answered(self, scope: str) -> Mask:
        return np.asarray(_masks(self._wave)[scope] & ~np.isnan(self.said))

    def scores(self, scope: str) -> dict[str, Score]:
        frame, yes, true, among = self.frame, self.said == 1, self.true, self.answered(scope)
        hits, false_alarms, density = rates = agreement(frame, yes, true, among)
        pairs = frame.total(among.astype(float))

        def of_counts(name: str) -> Score:
            return made_of(lambda h, f, d: getattr(counts_of(h, f, d, pairs), name), *rates)

        return {
            "hit_rate": hits,
            "false_alarm_rate": false_alarms,
            "precision": share(frame, true, among & yes),
            "accuracy": share(frame, yes == true, among),
            "density": density,
            "perceived_density": share(frame, yes, among),
            "recall_minus_fpr": made_of(np.subtract, hits, false_alarms),
            **{name: of_counts(name) for name in ("mcc", "d_prime", "criterion")},
            "coverage": share(frame, among, _masks(self._wave)[scope]),
        }

    def relabelled_mcc(self, scope: str, orders: Indices) -> Tested:
        """The weighted MCC against each relabelling of the truth, which all respondents share."""
        place = {name: index for index, name in enumerate(self._wave.roster)}
        listed = np.zeros(self.said.shape[:2], dtype=int)
        for row, draw in zip(listed, self.frame.draws.values(), strict=True):
            row[: len(draw.listed)] = [place[name] for name in draw.listed]
        who, one, other = np.nonzero(among := self.answered(scope))
        cells, weights = (listed[who, one], listed[who, other]), self.frame.weights[among] / 2
        yeses, answers = (
            csr_array((marked, cells), shape=(len(place),) * 2)
            for marked in (weights * (self.said[among] == 1), weights)
        )
        ties = [(place[a], place[b]) for a, b in self._ties if a in place and b in place]
        ones, others = np.array(ties, dtype=int).reshape(-1, 2).T
        hits, true_ties = (
            np.array([2 * summed[order[ones], order[others]].sum() for order in orders])
            for summed in (yeses, answers)
        )
        return Tested.of(from_margins(hits, yeses.sum(), true_ties, answers.sum()).mcc)

    def auc(self, scope: str, probabilities: Mapping[str, Mapping[Pair, float | None]]) -> Score:
        frame = self.frame
        p_yes = frame.of(lambda name, pair: probabilities.get(name, {}).get(pair))
        among = _masks(self._wave)[scope] & ~np.isnan(p_yes)
        _, levels = np.unique(np.nan_to_num(p_yes).ravel(), return_inverse=True)

        def share_below(group: Mask) -> Floats:
            weights = np.bincount(levels, (frame.weights * group).ravel())
            below = (weights.cumsum() - weights / 2) / (weights.sum() or 1)
            return np.asarray(below[levels].reshape(p_yes.shape))

        ties, others = among & self.true, among & ~self.true
        sides = (
            share(frame, share_below(others), ties),
            share(frame, 1 - share_below(ties), others),
        )
        # Each side estimates the AUC with the other side held fixed, so their errors add up.
        return made_of(lambda one, other: one + other - (sides[0].value or 0), *sides)


class TieEvidence:
    """What the respondents could have known of the same pairs, and why they erred."""

    def __init__(self, wave: Wave, asked: Asked, answers: TieAnswers, evidence: Evidence) -> None:
        self._wave, self._asked, self._answers, self._evidence = wave, asked, answers, evidence

    @cached_property
    def _is_exposed(self) -> Mask:
        exposures, asked = self._evidence.exposures, self._asked
        return np.asarray(
            self._answers.frame.of(
                lambda *about: about in exposures and bool(asked.supporting(exposures[about]))
            )
            == 1
        )

    @cached_property
    def _labels(self) -> Floats:
        labelled = label_wave(self._wave, self._asked, self._evidence)
        places = {(one.respondent, one.pair): _LABELS.get(one.label, 0) for one in labelled}
        return self._answers.frame.of(lambda *about: places.get(about, 0))

    def scores(self, scope: str) -> dict[str, Score]:
        answers, exposed = self._answers, self._is_exposed
        frame, yes, among = answers.frame, answers.said == 1, answers.answered(scope)
        ties = among & answers.true
        scores = {
            "ceiling_hit_rate": share(frame, exposed, ties),
            "recall_exposed": share(frame, yes, ties & exposed),
            "recall_unexposed": share(frame, yes, ties & ~exposed),
        }
        errors = {MISS: ties & ~yes, FALSE_ALARM: among & ~answers.true & yes}
        for outcome, wrong in errors.items() if self._evidence.memories is not None else ():
            for label in LABELS[outcome]:
                if label != EXPOSURE_UNKNOWN or self._evidence.unlogged_pairs:
                    scores[label] = share(frame, self._labels == _LABELS[label], wrong)
        return scores
