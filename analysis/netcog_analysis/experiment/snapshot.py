"""One wave of one arm, with the truths that its outcomes need. Each is computed once."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from netcog_analysis import formats, network
from netcog_analysis.css.confusion import THIRD_PARTY, confusion
from netcog_analysis.css.structure import css_of_wave, tie_matrix
from netcog_analysis.reading.evidence import read_exposures
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.provenance import read_provenance
from netcog_analysis.reading.truth import Pair
from netcog_analysis.sampled.ties import TieAnswers
from netcog_analysis.scores.instrument_checks import InstrumentCheck, check_instrument
from netcog_analysis.scores.ranks import shared_ranks, true_scores
from netcog_analysis.scores.wave_ties import by_perceiver
from netcog_analysis.spread.measures import Measure, measures_of
from netcog_analysis.vocabulary import ALL_TIE_QUESTIONS, CUMULATIVE, RECENT_TIE, TALK

Reading = Mapping[str, float | None] | float | None
"""A value for each respondent, or one for the whole wave."""


class Snapshot:
    def __init__(self, folder: SurveyFolder, wave_id: str, window: int) -> None:
        self.wave = folder.wave(wave_id)
        self._provenance_path = formats.provenance_path(folder.path, wave_id)
        self.provenance = read_provenance(self._provenance_path)
        self._folder = folder
        self._window = window
        self._ranks: dict[tuple[str, bool], dict[str, float]] = {}
        self._scores: dict[str, Mapping[str, Reading]] = {}

    def asked(self, instrument: str) -> bool:
        return bool(self.wave.answers_to(instrument))

    def talks_since(self, step: int) -> Counter[Pair] | None:
        log = self._folder.chats_through(self.wave.step)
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

    def third_party_scores(self, question: str, score: str) -> Reading:
        """Against the talk that the question asked about: by respondent, or pooled in a sample."""
        if question not in self._scores:
            named = self.provenance.window_steps or self._window
            talks = (
                self.talks_since(self.wave.step - named)
                if question == RECENT_TIE
                else self.talks(recent=False)
            )
            if talks is None:
                return {}
            self._scores[question] = self._scored(question, talks)
        return self._scores[question][score]

    def _scored(self, question: str, talks: Mapping[Pair, int]) -> Mapping[str, Reading]:
        if self.wave.sample:
            weighted = TieAnswers(self.wave, question, talks).scores(THIRD_PARTY)
            return {name: score.value for name, score in weighted.items()}
        css = css_of_wave(self.wave, question)
        scores = confusion(css, tie_matrix(css.roster, talks), THIRD_PARTY).scores()
        return {name: by_perceiver(css, values) for name, values in scores.items()}

    def instrument_check(self) -> InstrumentCheck:
        """Only a model's lists are compared, because that is slow and nothing else misreads."""
        questions = ALL_TIE_QUESTIONS if ":" in (self.provenance.mind or "") else ()
        return check_instrument(self._folder, self.wave, self.provenance, questions)

    @cached_property
    def measures(self) -> Mapping[str, Measure]:
        return measures_of(self._folder, self.wave)

    @cached_property
    def respondents(self) -> frozenset[str]:
        return frozenset(answer.respondent for answer in self.wave.answers)

    @cached_property
    def exposed_to_recent_talk(self) -> list[tuple[str, Pair]] | None:
        """Who was exposed to whose talk in the window. None without an exposure file."""
        path = formats.exposure_path(self._folder.path, self.wave.id)
        if not path.exists():
            return None
        start = self.wave.step - self._window
        return [
            about
            for about, exposures in read_exposures(path, self.wave, self._provenance_path).items()
            if any(
                kind == TALK and step is not None and step > start
                for (kind, step), _, _ in exposures
            )
        ]
