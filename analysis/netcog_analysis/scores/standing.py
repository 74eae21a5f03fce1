"""One person's standing in the whole town, as each of the others sees it."""

from collections.abc import Mapping

from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.ranks import values_by_name
from netcog_analysis.scores.uncertainty import mean, weighted_mean


def perceived_degrees(wave: Wave, question: str, target: str) -> dict[str, float | None]:
    return {
        respondent: perceived_degree(wave, respondent, beliefs, target)
        for respondent, beliefs in wave.beliefs(question).items()
        if respondent != target
    }


def perceived_degree(
    wave: Wave, respondent: str | None, beliefs: Mapping[tuple[str, str], bool], target: str
) -> float | None:
    # Scaling the answered pairs keeps an unsure or failed answer from counting as "no".
    ties = {pair[pair[0] == target]: tied for pair, tied in beliefs.items() if target in pair}
    return _of_the_others(wave, respondent, ties, target)


def perceived_ranks(wave: Wave, question: str, target: str) -> dict[str, float | None]:
    found: dict[str, float | None] = {}
    for respondent, rows in wave.answers_to(question).items():
        ranks = values_by_name(rows)
        found[respondent] = rank = ranks.pop(target, None)
        if wave.sample and rank is not None:
            is_above = {name: other < rank for name, other in ranks.items()}
            above = _of_the_others(wave, respondent, is_above, target)
            found[respondent] = None if above is None else 1 + above
    return {respondent: rank for respondent, rank in found.items() if respondent != target}


def over_respondents(wave: Wave, values: Mapping[str, float | None]) -> float | None:
    """Their mean, in which each respondent of a sample counts for those they stand for."""
    return weighted_mean(values, wave.sample.weights) if wave.sample else mean(values.values())


def _of_the_others(
    wave: Wave, respondent: str | None, marks: Mapping[str, bool], target: str
) -> float | None:
    """How many of the others would be marked, going by those who are in `marks`."""
    scaled = {name: (len(wave.roster) - 1) * mark for name, mark in marks.items()}
    if wave.sample is None:
        return mean(scaled.values())
    draw = wave.sample.draws.get(respondent or "")
    return weighted_mean(scaled, draw.weights) if draw and target in wave.sample.covered else None
