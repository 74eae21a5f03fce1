"""One wave of one arm, with the truths that its outcomes need. Each is computed once."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

from netcog_analysis.base import formats, network
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.vocabulary import (
    ALL_TIE_QUESTIONS,
    BACKGROUND,
    CUMULATIVE,
    NATURAL_LAYER,
    OWN_REPORTS,
    RECENT_TIE,
    TALK,
    WINDOWED,
    has_language_model,
)
from netcog_analysis.data.evidence import About, Exposure, Fact, read_exposures
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.provenance import Provenance, read_provenance
from netcog_analysis.data.waves import Wave
from netcog_analysis.experiment.tie_scores import Reading, TieScores
from netcog_analysis.measures.attribution import Asked
from netcog_analysis.measures.instrument_checks import InstrumentCheck, check_instrument
from netcog_analysis.measures.own_ties import ego_rank, ties_to
from netcog_analysis.measures.personas import Inventory, changes
from netcog_analysis.measures.ranks import shared_ranks, true_scores
from netcog_analysis.measures.scorer import usable_answers
from netcog_analysis.measures.spread.named import Measure, at_the_end, measures_of
from netcog_analysis.measures.standing import perceived_degree, rank_among_equals, share_of_yeses
from netcog_analysis.measures.truths import Truth, matching_layer
from netcog_analysis.stats.confusion import THIRD_PARTY


class Snapshot:
    def __init__(
        self, folder: SurveyFolder, wave_id: str, window: int, unsurveyed_at: int | None = None
    ) -> None:
        """If no wave was taken, it has only what the log shows at the step `unsurveyed_at`."""
        self._provenance_path = formats.provenance_path(folder.path, wave_id)
        self.is_surveyed = unsurveyed_at is None
        if unsurveyed_at is None:
            self.wave = folder.wave(wave_id)
            self.provenance = read_provenance(self._provenance_path)
        else:
            self.wave, self.provenance = _no_answers(folder, wave_id, unsurveyed_at)
        self.folder = folder
        self._window = window
        self._ranks: dict[tuple[str, bool], dict[str, float]] = {}
        self._tie_scores: dict[str, TieScores | None] = {}

    def asked(self, instrument: str) -> bool:
        return any(instrument in (one, one.partition(":")[0]) for one in self.wave.question_types)

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.wave, self.provenance)

    def trait_changes(self) -> Reading:
        """Each agent's change since the run's first inventory that was asked in the same way."""

        def way(one: Provenance) -> tuple[object, ...]:
            return one.mind, one.options, *map(one.record.get, ("sampling", "retriever"))

        steps = {
            wave: one.record["step"]
            for wave, one in self.folder.provenance.items()
            if "personas" in one.record and way(one) == way(self.provenance)
        }
        if (first := min(steps, key=steps.__getitem__, default=None)) is None:
            return None
        earlier = Inventory(self.folder.wave(first), self.folder.provenance[first])
        return dict(changes([earlier], [self.inventory]))

    def talks_since(self, step: int) -> Counter[Pair] | None:
        log = self.folder.chats_through(self.wave.step)
        return log.counts(step, self.wave.step) if log else None

    def talks(self, *, recent: bool) -> Mapping[Pair, int] | None:
        """The tied pairs, in the window or ever. None if the file that says so is absent."""
        if recent:
            return self.talks_since(self.wave.step - self._window)
        return +Counter(self.wave.edges.counts[CUMULATIVE]) if self.wave.edges else None

    def true_degree(self, target: str, *, recent: bool) -> int | None:
        talks = self.talks(recent=recent)
        return None if talks is None else sum(target in pair for pair in talks)

    def true_rank(self, question: str, target: str, *, recent: bool) -> float | None:
        if (question, recent) not in self._ranks:
            talks = self.talks(recent=recent)
            if talks is None:
                return None
            graph = network.tie_graph(self.wave.roster, talks)
            self._ranks[question, recent] = shared_ranks(true_scores(graph, question))
        return self._ranks[question, recent].get(target)

    def truth(self, question: str) -> Truth | None:
        """Return the truth that a tie question asked about."""
        if question == RECENT_TIE:
            named = self.provenance.window_steps or self._window
            talks = self.talks_since(self.wave.step - named)
            return None if talks is None else Truth(WINDOWED, talks, named)
        layer = matching_layer(self.folder, self.wave, question)
        return Truth(layer.name, dict.fromkeys(layer.ties, 1)) if layer else None

    def oracle_degrees(self, question: str, target: str) -> Reading:
        """The target's true ties with third parties, in the pairs that each respondent answered."""
        if (truth := self.truth(question)) is None:
            return {}
        return self._degrees_if(lambda _, pair: pair in truth.counts, question, target)

    def exposed_degrees(self, question: str, target: str) -> Reading:
        """Like `oracle_degrees`, but count only the ties that the respondent was exposed to."""
        is_known = self._knowing(question)
        return self._degrees_if(is_known, question, target) if is_known else {}

    def _knowing(self, question: str) -> Callable[[str, Pair], bool] | None:
        """A test of whether a respondent was exposed to a true tie. None without the files."""
        truth, exposures = self.truth(question), self._exposures
        if truth is None or exposures is None:
            return None
        asked = Asked(question, self.wave.step, truth)

        def is_known(who: str, pair: Pair) -> bool:
            return pair in truth.counts and bool(asked.supporting(exposures.get((who, pair), ())))

        return is_known

    def _degrees_if(self, says: Callable[[str, Pair], bool], question: str, target: str) -> Reading:
        return {
            who: perceived_degree(
                self.wave,
                who,
                {pair: says(who, pair) for pair in answered if target in pair},
                target,
                THIRD_PARTY,
            )
            for who, answered in self.wave.whole_beliefs(question).items()
        }

    def relative_degree(self, question: str, target: str) -> float | None:
        """Return the yes rate on the target's third-party pairs, divided by that on all such."""
        beliefs = self.wave.whole_beliefs(question)
        asked = [
            (who, pair)
            for who, answered in beliefs.items()
            if who != target
            for pair in answered
            if who not in pair
        ]
        of_target = share_of_yeses(self.wave, question, [one for one in asked if target in one[1]])
        of_all = share_of_yeses(self.wave, question, asked)
        return of_target / of_all if of_all and of_target is not None else None

    def ego_ranks(self, question: str, target: str) -> Reading:
        """Where the `ego` mind would rank the target, on average over the ways to order equals."""
        if (talks := self.talks(recent=False)) is None:
            return {}
        return {
            who: ego_rank(self.wave, talks, who, question, target)
            for who, ranks in usable_answers(self.wave, question).items()
            if target in ranks and who != target
        }

    def ranks_beyond_own_ties(self, question: str, target: str) -> Reading:
        """Return the target's rank relative to people with the same tie to the respondent."""
        ever, lately = self.talks(recent=False), self.talks(recent=True)
        if ever is None:
            return {}

        def kinds(who: str) -> dict[str, Hashable]:
            ties = ties_to(self.folder, self.wave, ever, who).items()
            return {name: (tie, pair_of(who, name) in (lately or ())) for name, tie in ties}

        return {
            who: rank_among_equals(ranks, kinds(who), target)
            for who, ranks in usable_answers(self.wave, question).items()
            if who != target
        }

    def facts_met(self, pair: Pair) -> dict[str, frozenset[Fact]] | None:
        """What each respondent had an occasion to learn of the pair. None without the files."""
        if self._exposures is None:
            return None
        found = ((who, self._exposures.get((who, pair), ())) for who in self.respondents)
        return {who: frozenset(one.fact for one in its) for who, its in found}

    def truth_of_pairs(self, question: str) -> Truth | None:
        """A town with no history has no layer of bonds, and so no pair has a bond."""
        is_of_bonds = NATURAL_LAYER.get(question) == BACKGROUND
        return self.truth(question) or (Truth(BACKGROUND, {}) if is_of_bonds else None)

    def has_grounds(self, question: str, pair: Pair) -> Reading:
        """Whether each respondent saw or heard what would make it a tie, be that true or not."""
        truth, met = self.truth_of_pairs(question), self.facts_met(pair)
        if truth is None or met is None:
            return {}
        asked = Asked(question, self.wave.step, truth)
        return {who: float(any(map(asked.is_supported_by, facts))) for who, facts in met.items()}

    def tie_scores(self, question: str) -> TieScores | None:
        """None if the wave lacks the question, or the truth that it is scored against."""
        if question not in self._tie_scores:
            self._tie_scores[question] = self._scored(question) if self.asked(question) else None
        return self._tie_scores[question]

    def _scored(self, question: str) -> TieScores | None:
        if (directed := self.folder.system_layer(self.wave, question)) is not None:
            return TieScores(self.wave, question, directed, is_directed=True, is_one_way=True)
        if own := self.own_instruments.get(question):
            layer = self.folder.layers(self.wave).get(own.get("truth", ""))
            if not layer and own.get("truth") not in (None, "", OWN_REPORTS):
                return None
            ties = layer.ties if layer else None
            return TieScores(self.wave, question, ties, is_directed=bool(own.get("is_directed")))
        if (truth := self.truth(question)) is None:
            return None
        return TieScores(self.wave, question, truth.counts, knowing=lambda: self._knowing(question))

    @cached_property
    def own_instruments(self) -> Mapping[str, Mapping[str, Any]]:
        """The user's own, by name, as the wave's provenance declares them."""
        declared = self.provenance.record.get("instruments") or ()
        return {one["name"]: one for one in declared if one.get("question")}

    def instrument_check(self) -> InstrumentCheck:
        """Check the wave's instruments. The slow list comparison is for language models only."""
        questions = ALL_TIE_QUESTIONS if has_language_model(self.provenance.mind) else ()
        return check_instrument(self.folder, self.wave, self.provenance, questions)

    @cached_property
    def measures(self) -> Mapping[str, Measure]:
        if self.is_surveyed:
            return measures_of(self.folder, self.wave)
        assert self.folder.history is not None
        past = self.folder.history.as_of(self.wave.step, self.provenance.last_planted)
        return at_the_end(self.folder, past)

    @cached_property
    def respondents(self) -> frozenset[str]:
        return frozenset(answer.respondent for answer in self.wave.answers)

    @cached_property
    def exposed_to_recent_talk(self) -> list[About] | None:
        """Who was exposed to whose talk in the window. None without an exposure file."""
        if self._exposures is None:
            return None
        start = self.wave.step - self._window
        return [
            about
            for about, exposures in self._exposures.items()
            if any(
                kind == TALK and step is not None and step > start for (kind, step), *_ in exposures
            )
        ]

    @cached_property
    def _exposures(self) -> Mapping[About, Sequence[Exposure]] | None:
        path = formats.exposure_path(self.folder.path, self.wave.id)
        return read_exposures(path, self.wave, self._provenance_path) if path.exists() else None


def _no_answers(folder: SurveyFolder, wave_id: str, step: int) -> tuple[Wave, Provenance]:
    """A wave comes before the acts of its step, so those are left out here too."""
    if (history := folder.history) is None:
        raise NetcogError(f"{folder.run_name} measured nothing. Give the protocol instruments.")
    last_act = max((one.event for one in history.acts if one.step < step), default=0)
    wave = Wave(wave_id, step, history.time_at(step), tuple(history.groups), (), None, ())
    return wave, Provenance(town_mind=history.town_mind, last_planted=last_act)
