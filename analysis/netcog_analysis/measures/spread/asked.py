"""A wave's answers about news, acquaintance and ties, set against the log and weighted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import (
    ACQUAINTANCE,
    ALL_TIE_QUESTIONS,
    INTERACTION_TIE,
    NEWS_PREFIX,
)
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.spread import read_known_of
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.waves import Wave


@dataclass(frozen=True)
class Claims:
    """Answers about one statement. Counts are unweighted; shares are weighted in a sample."""

    label: str
    is_planted: bool
    n_asked: int
    n_answered: int
    n_yes: int
    n_invented: int
    n_denied: int
    claims: float | None
    invented: float | None
    denied: float | None


@dataclass(frozen=True)
class Acquaintance:
    n_asked: int
    n_answered: int
    n_yes: int
    n_invented: int | None
    n_pairs: int
    """The number of pairs in which each member answered about the other."""
    mutual: float | None
    invented: float | None
    """The share of yeses that the log does not support."""


def history_at(folder: SurveyFolder, wave: Wave) -> History | None:
    """Return the spread history as of a wave, or None if there is none that reaches its step."""
    history = folder.history
    if history is None or history.step < wave.step:
        return None
    return history.as_of(wave.step, folder.provenance[wave.id].last_planted)


def claims_in(folder: SurveyFolder, wave: Wave) -> Iterator[Claims]:
    history, provenance = history_at(folder, wave), folder.provenance[wave.id]
    for question in (one for one in wave.question_types if one.startswith(NEWS_PREFIX)):
        label = question.removeprefix(NEWS_PREFIX)
        story = provenance.stories_asked.get(label, label)
        if story and history is None:
            continue  # With no record of who was told, every yes would pass for invented.
        knowers = history.knowers(story).keys() if history and story else set[str]()
        asked = wave.answers_to(question)
        said = {name: rows[0].value for name, rows in asked.items() if rows[0].value in (0, 1)}
        yeses = {name for name, value in said.items() if value}
        parts = (yeses, yeses - knowers, (said.keys() - yeses) & knowers)
        n_yes, n_invented, n_denied = map(len, parts)
        claims, invented, denied = (
            _share((name in part, _weight(wave, name)) for name in said) for part in parts
        )
        counts = (len(asked), len(said), n_yes, n_invented, n_denied)
        yield Claims(label, bool(story), *counts, claims, invented, denied)


def acquaintance_in(folder: SurveyFolder, wave: Wave) -> Acquaintance | None:
    asked = [row for rows in wave.answers_to(ACQUAINTANCE).values() for row in rows]
    if not asked:
        return None
    said = {(row.respondent, row.target): row.value for row in asked if row.value in (0, 1)}
    both = [(a, b) for a, b in said if a < b and (b, a) in said]
    yeses = [pair for pair, value in said.items() if value]
    known = read_known_of(folder.path, wave.id)
    invented = None if known is None else set(yeses) - known
    return Acquaintance(
        len(asked),
        len(said),
        len(yeses),
        None if invented is None else len(invented),
        len(both),
        _share((bool(said[a, b] and said[b, a]), _pair_weight(wave, a, b)) for a, b in both),
        None
        if invented is None
        else _share((pair in invented, _pair_weight(wave, *pair)) for pair in yeses),
    )


def tie_questions(wave: Wave) -> list[str]:
    """List the tie questions asked. The one on talk comes first, to match the true network."""
    return [*filter(wave.answers_to, dict.fromkeys((INTERACTION_TIE, *ALL_TIE_QUESTIONS)))]


def perceived_ties(wave: Wave, question: str, *, with_own: bool = True) -> dict[Pair, float]:
    """How many respondents report each pair; from a sample, an estimate of how many would.

    Respondents who know nothing but their own ties give the true network, if those are counted.
    """
    beliefs = {
        name: {pair: tied for pair, tied in view.items() if with_own or name not in pair}
        for name, view in wave.beliefs(question).items()
    }
    reports = defaultdict[Pair, float](float)
    if wave.sample is None:
        for pair in (pair for view in beliefs.values() for pair, tied in view.items() if tied):
            reports[pair] += 1
        return reports
    from netcog_analysis.measures.sampled.ties import pair_frame

    for weights, (name, draw) in zip(
        pair_frame(wave).weights, wave.sample.draws.items(), strict=True
    ):
        for (i, one), (j, other) in combinations(enumerate(draw.listed), 2):
            if beliefs.get(name, {}).get((one, other)):
                reports[one, other] += float(weights[i, j])
    return reports


def _weight(wave: Wave, name: str) -> float:
    return wave.sample.weights[name] if wave.sample else 1.0


def _pair_weight(wave: Wave, one: str, other: str) -> float:
    """One over the chance that both are respondents."""
    for stratum in wave.sample.respondents if wave.sample else ():
        if one in stratum.drawn and other in stratum.drawn:
            return stratum.weight * (stratum.size - 1) / (len(stratum.drawn) - 1)
    return _weight(wave, one) * _weight(wave, other)


def _share(cases: Iterable[tuple[bool, float]]) -> float | None:
    listed = list(cases)
    total = sum(weight for _, weight in listed)
    return sum(weight for holds, weight in listed if holds) / total if total else None
