"""Every outcome of an experiment. One that is added here reaches the tables and the report."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller

from netcog_analysis.base import vocabulary as words
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.experiment.outcome_names import (
    ACCURACY_OUTCOMES,
    BIASES,
    DEGREES,
    PERCEIVED_OUTCOMES,
    TIE_QUESTIONS,
    TIE_SCORES,
    TOWN_TIES,
    endings_of_own,
)
from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.experiment.tie_scores import Reading, TieScores
from netcog_analysis.measures.accuracy import accuracy
from netcog_analysis.measures.ranks import self_ratings
from netcog_analysis.measures.spread.named import SHARE, Measure
from netcog_analysis.measures.standing import perceived_degrees, perceived_ranks
from netcog_analysis.stats.confusion import THIRD_PARTY

TRUE_RECENT_DEGREE = "true_recent_degree"
REVISION, RELATIVE_REVISION = "revision", "relative_revision"
TIES, PLACES = "ties", "places"
# Protests do not correspond across replicates, so no single protest is an outcome.
_OF_ONE_PROTEST = re.compile(r"(?!stance_)[a-z]+_protest\d*")


@dataclass(frozen=True)
class Outcome:
    name: str
    label: str
    unit: str
    read: Callable[[Snapshot, str], Reading]
    """Computes the outcome from a wave and the target's name."""
    instrument: str | None = None
    """The instrument that the outcome needs. None if it comes from the event log."""
    needs_target: bool = True
    needs_pair: bool = False
    """Whether it is about two people. `read` then gets their names, with ";" between them."""
    beside: str | None = None
    """The true outcome to show beside a perceived one."""
    absent: float | None = None
    """The outcome's value in a run where its story has not been told."""
    confirmed_by: str | None = None
    """A stricter outcome, which own ties or a story's sources cannot move by themselves."""
    relative: str | None = None
    """A related outcome that a general rise or fall in yes answers cannot move."""
    stand_in: str | None = None
    """The outcome that `exposed` or `ego` respondents would give, shown for comparison."""
    is_baseline: bool = False
    """Whether the outcome is shown only for comparison with another."""
    unless_asked: str | None = None
    """If the wave has this instrument, another outcome replaces this one."""
    is_detail: bool = False
    """Whether it is measured only if it is primary, or if conditions or minds are compared."""
    skips_silent_respondents: bool = False
    """Whether it is undefined for a respondent who names no third-party tie."""

    def applies(self, wave: Snapshot) -> bool:
        is_asked = self.instrument is None or wave.asked(self.instrument)
        return is_asked and not (self.unless_asked and wave.asked(self.unless_asked))

    @property
    def is_third_party(self) -> bool:
        """Whether this is a perceived degree that leaves out each respondent's own pair."""
        return self.name in PERCEIVED_OUTCOMES and self.confirmed_by is None


def _perceived_degrees(degree: str, about: str, true: str) -> Iterator[Outcome]:
    question = DEGREES[degree]
    seen_by_others, in_truth, if_exposed = (
        f"{kind}_{degree}_third_party" for kind in ("perceived", "true", "exposed")
    )
    relative = f"relative_{degree}_third_party"
    outcome = partial(Outcome, unit=TIES, instrument=question)
    yield outcome(
        seen_by_others,
        f"Perceived ties with third parties ({about})",
        read=lambda seen, target: perceived_degrees(seen.wave, question, target, THIRD_PARTY),
        beside=in_truth,
        relative=relative,
        stand_in=if_exposed,
    )
    yield outcome(
        relative,
        f"Perceived ties with third parties, as a multiple of the town's mean ({about})",
        unit="times",
        read=lambda seen, target: seen.relative_degree(question, target),
        is_baseline=True,
    )
    yield outcome(
        in_truth,
        f"True ties with third parties ({about})",
        read=lambda seen, target: seen.oracle_degrees(question, target),
        is_baseline=True,
    )
    yield outcome(
        if_exposed,
        f"Ties with third parties that were seen or heard of ({about})",
        read=lambda seen, target: seen.exposed_degrees(question, target),
        is_baseline=True,
    )
    yield outcome(
        f"perceived_{degree}",
        f"Perceived degree ({about})",
        read=lambda seen, target: perceived_degrees(seen.wave, question, target),
        beside=true,
        confirmed_by=seen_by_others,
        relative=relative,
    )


def _of_a_pair(prefix: str, about: str, question: str) -> Iterator[Outcome]:
    def outcome(kind: str, label: str, read: Callable[[Snapshot, Pair], Reading]) -> Outcome:
        return Outcome(
            f"{kind}_{prefix}_tie",
            f"{label} ({about})",
            SHARE,
            lambda seen, names: read(seen, pair_of(*names.split(";"))),
            question,
            needs_target=False,
            needs_pair=True,
        )

    def perceived(seen: Snapshot, pair: Pair) -> Reading:
        beliefs = seen.wave.whole_beliefs(question).items()
        return {who: float(answers[pair]) for who, answers in beliefs if pair in answers}

    def true(seen: Snapshot, pair: Pair) -> Reading:
        truth = seen.truth_of_pairs(question)
        return None if truth is None else float(pair in truth.counts)

    yield outcome("perceived", "Others who say that the pair is tied", perceived)
    yield outcome("true", "Whether the pair is truly tied", true)
    yield outcome(
        "exposed",
        "Others who saw or heard that the pair is tied",
        lambda seen, pair: seen.has_grounds(question, pair),
    )


def _perceived_ranks(question: str, about: str) -> Iterator[Outcome]:
    name = f"perceived_{question}"
    outcome = partial(Outcome, unit=PLACES, instrument=question)
    yield outcome(
        name,
        f"Perceived {about} rank",
        read=lambda seen, target: perceived_ranks(seen.wave, question, target),
        beside=f"true_{question}",
        confirmed_by=f"{name}_beyond_own_ties",
        stand_in=f"ego_{question}",
    )
    yield outcome(
        f"{name}_beyond_own_ties",
        f"Perceived {about} rank, beyond what own ties explain",
        read=lambda seen, target: seen.ranks_beyond_own_ties(question, target),
        beside=f"true_{question}",
        is_baseline=True,
    )
    yield outcome(
        f"ego_{question}",
        f"The {about} rank that own ties alone give",
        read=lambda seen, target: seen.ego_ranks(question, target),
        is_baseline=True,
    )


def _true_degree(name: str, label: str, *, recent: bool) -> Outcome:
    return Outcome(name, label, TIES, lambda seen, target: seen.true_degree(target, recent=recent))


def _true_rank(name: str, label: str, question: str, *, recent: bool) -> Outcome:
    return Outcome(
        name, label, PLACES, lambda seen, target: seen.true_rank(question, target, recent=recent)
    )


def _town_ties(seen: Snapshot, _target: str) -> int | None:
    talks = seen.talks(recent=True)
    return None if talks is None else len(talks)


def _of_tie_question(
    prefix: str, about: str, question: str, endings: Collection[str], *, has_exposure: bool = False
) -> Iterator[Outcome]:
    """The whole town's scores and biases on one question, for those of the `endings` it has."""

    def outcome(ending: str, label: str, read: Callable[[TieScores], Reading]) -> Outcome:
        name = f"{prefix}_{ending}"
        return Outcome(
            name,
            f"{label} ({about})",
            "",
            lambda seen, _: read(scores) if (scores := seen.tie_scores(question)) else None,
            question,
            needs_target=False,
            is_detail=name not in ACCURACY_OUTCOMES and has_exposure,
            unless_asked=words.RECENT_TIE
            if name.startswith("talk_") and name in ACCURACY_OUTCOMES
            else None,
            skips_silent_respondents=ending in ("mcc", "d_prime"),
        )

    for ending in endings:
        if ending in TIE_SCORES:
            yield outcome(ending, TIE_SCORES[ending], methodcaller("score", ending))
        elif ending in BIASES:
            yield outcome(ending, BIASES[ending], methodcaller("bias", ending))
            if has_exposure:
                excess = methodcaller("bias", ending, beyond_exposed=True)
                yield outcome(f"{ending}_excess", f"{BIASES[ending]}, beyond exposure", excess)
        else:
            yield outcome(ending, "Share of pairs called tied", TieScores.yes_rate)


def _whole_town_accuracy(name: str, label: str, question: str) -> Outcome:
    def read(seen: Snapshot, _target: str) -> float | None:
        return accuracy(seen.folder, seen.wave, question).sample.estimate().value

    return Outcome(name, label, "", read, question, needs_target=False, is_detail=True)


def _of_personas(
    name: str, label: str, read: Callable[[Snapshot], Reading], unit: str = ""
) -> Outcome:
    return Outcome(
        name, label, unit, lambda seen, _: read(seen), words.TRAIT_INVENTORY, needs_target=False
    )


_ABOUT = {
    "recent": "recent talk",
    "talk": "all talk",
    "connection": "any connection",
    "bond": "standing relationships",
    "circle": "same circle",
}
# The order of the first three is that of the tables.
_ENDINGS = tuple(dict.fromkeys(("d_prime", "criterion", "mcc", *TIE_SCORES, *BIASES)))
_DECLARED = (
    *_perceived_degrees("recent_degree", "recent talk", TRUE_RECENT_DEGREE),
    _true_degree(TRUE_RECENT_DEGREE, "True degree (recent talk)", recent=True),
    # These two are read from both arms at once, in revision.py.
    Outcome(
        REVISION,
        "Earlier yeses that were kept: lapsed ties against the same ties going on",
        SHARE,
        lambda *_: None,
        words.RECENT_TIE,
        relative=RELATIVE_REVISION,
    ),
    Outcome(
        RELATIVE_REVISION,
        "Earlier yeses that were kept, less the share kept for ties that went on in both arms",
        SHARE,
        lambda *_: None,
        words.RECENT_TIE,
        is_baseline=True,
    ),
    *_perceived_degrees("talk_degree", "all talk", "true_degree"),
    _true_degree("true_degree", "True degree (all talk)", recent=False),
    *_perceived_degrees("connection_degree", "any connection", "true_degree"),
    *_perceived_degrees("bond_degree", "standing relationships", "true_degree"),
    *_perceived_degrees("circle_degree", "same circle", "true_degree"),
    *_perceived_ranks(words.CENTRALITY, "centrality"),
    _true_rank(
        "true_centrality_rank", "True centrality rank (all talk)", words.CENTRALITY, recent=False
    ),
    _true_rank(
        "true_recent_centrality_rank",
        "True centrality rank (recent talk)",
        words.CENTRALITY,
        recent=True,
    ),
    *_perceived_ranks(words.BRIDGE, "bridge"),
    _true_rank("true_bridge_rank", "True bridge rank (all talk)", words.BRIDGE, recent=False),
    _true_rank(
        "true_recent_bridge_rank", "True bridge rank (recent talk)", words.BRIDGE, recent=True
    ),
    Outcome(TOWN_TIES, "The town's ties (recent talk)", TIES, _town_ties, needs_target=False),
    Outcome(
        "own_rating",
        "The target's own rating",
        "points",
        lambda seen, target: self_ratings(seen.wave).get(target),
        words.SELF_POSITION,
    ),
    *(
        outcome
        for prefix, question in TIE_QUESTIONS.items()
        for outcome in _of_tie_question(
            prefix, _ABOUT[prefix], question, _ENDINGS, has_exposure=True
        )
    ),
    *(
        outcome
        for prefix, question in TIE_QUESTIONS.items()
        for outcome in _of_a_pair(prefix, _ABOUT[prefix], question)
    ),
    _whole_town_accuracy("centrality_tau", "Tau-b of centrality rankings", words.CENTRALITY),
    _whole_town_accuracy("bridge_tau", "Tau-b of bridge rankings", words.BRIDGE),
    _whole_town_accuracy("self_position_tau", "Tau-b of self-ratings", words.SELF_POSITION),
    _whole_town_accuracy("groups_ari", "Adjusted Rand index of groups", words.COMMUNITY),
    _of_personas(
        "persona_agreement",
        "Agreement with the persona as written",
        lambda seen: seen.inventory.agreement().value(),
    ),
    _of_personas(
        "persona_change", "Change in an answer about traits", Snapshot.trait_changes, "points"
    ),
    _of_personas(
        "persona_distinctness",
        "Difference between agents' traits",
        lambda seen: seen.inventory.distinctness().value(),
    ),
    _of_personas(
        "speech_distinctness",
        "Difference between agents' speech",
        lambda seen: seen.inventory.speech_distinctness().value(),
    ),
)
OUTCOMES = {outcome.name: outcome for outcome in _DECLARED}
"""In the order of the tables."""


def own_instrument_outcomes(wave: Snapshot) -> dict[str, Outcome]:
    """Return the outcomes of the user's own tie and scale instruments."""
    found: list[Outcome] = []
    for name, declared in wave.own_instruments.items():
        if declared["form"] == "scale":
            read = partial(_ratings, name)
            found.append(
                Outcome(
                    f"{name}_mean",
                    f"Mean answer ({name})",
                    "points",
                    read,
                    name,
                    needs_target=False,
                )
            )
        else:
            endings = endings_of_own(declared["form"], declared.get("truth", ""))
            found += _of_tie_question(name, name, name, endings)
    return {one.name: one for one in found if one.name not in OUTCOMES}


def _ratings(instrument: str, seen: Snapshot, _target: str) -> Reading:
    answers = seen.wave.answers_to(instrument).items()
    return {who: None if row.is_missing else row.value for who, (row, *_) in answers}


def spread_outcomes(waves: Iterable[Snapshot]) -> dict[str, Outcome]:
    """Return the outcomes for the stories and opinions that any of the waves has."""
    fullest_first = sorted(waves, key=lambda wave: -len(wave.measures))
    pairs = [pair for wave in fullest_first for pair in wave.measures.items()]
    # A measure that is undefined wherever its story was told must not default to 0 where it was not
    # told. An example is a crossing between groups when everyone was a source.
    defined = {name for name, one in pairs if one.value is not None}
    return {
        name: _of_spread(name, one if name in defined else replace(one, absent=None))
        for name, one in pairs
        if not _OF_ONE_PROTEST.fullmatch(name)
    }


def _of_spread(name: str, measure: Measure) -> Outcome:
    def read(seen: Snapshot, _target: str) -> float | None:
        return seen.measures[name].value if name in seen.measures else measure.absent

    return Outcome(
        name,
        measure.label,
        measure.unit,
        read,
        needs_target=False,
        absent=measure.absent,
        confirmed_by=measure.confirmed_by,
    )


def unmeasured(name: str) -> Outcome:
    """Return a placeholder for a primary outcome that no wave has."""
    return Outcome(name, name, "", lambda *_: None, needs_target=False)
