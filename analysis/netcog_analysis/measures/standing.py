"""One person's standing in the whole town, as each of the others sees it."""

from collections.abc import Collection, Hashable, Mapping

from netcog_analysis.data.evidence import About
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.ranks import values_by_name
from netcog_analysis.measures.sampled.ties import pair_frame
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY
from netcog_analysis.stats.uncertainty import mean, weighted_mean


def perceived_degrees(
    wave: Wave, question: str, target: str, scope: str = ALL
) -> dict[str, float | None]:
    return {
        respondent: perceived_degree(wave, respondent, beliefs, target, scope)
        for respondent, beliefs in wave.whole_beliefs(question).items()
        if respondent != target
    }


def perceived_degree(
    wave: Wave,
    respondent: str | None,
    beliefs: Mapping[tuple[str, str], bool],
    target: str,
    scope: str = ALL,
) -> float | None:
    """Return the target's degree as a respondent sees it, scaled up for failed answers.

    In the scope `own`, the mean over respondents is the number who report a tie of their own.
    """
    ties = {pair[pair[0] == target]: tied for pair, tied in beliefs.items() if target in pair}
    if scope != ALL:
        ties = {name: tied for name, tied in ties.items() if (name == respondent) == (scope == OWN)}
    share = _share_marked(wave, respondent, ties, target)
    return None if share is None else share * n_possible_partners(wave, scope)


def n_possible_partners(wave: Wave, scope: str) -> int:
    return len(wave.roster) - 1 - (scope == THIRD_PARTY)


def perceived_ranks(wave: Wave, question: str, target: str) -> dict[str, float | None]:
    found: dict[str, float | None] = {}
    for respondent, rows in wave.answers_to(question).items():
        ranks = values_by_name(rows)
        found[respondent] = rank = ranks.pop(target, None)
        if wave.sample and rank is not None:
            is_above = {name: other < rank for name, other in ranks.items()}
            above = _share_marked(wave, respondent, is_above, target)
            found[respondent] = None if above is None else 1 + above * (len(wave.roster) - 1)
    return {respondent: rank for respondent, rank in found.items() if respondent != target}


def rank_among_equals(
    ranks: Mapping[str, int], kinds: Mapping[str, Hashable], target: str
) -> float | None:
    """The target's rank less the mean rank of all who are of the target's kind."""
    if target not in ranks:
        return None
    alike = [rank for name, rank in ranks.items() if kinds.get(name) == kinds[target]]
    return ranks[target] - sum(alike) / len(alike)


def over_respondents(wave: Wave, values: Mapping[str, float | None]) -> float | None:
    """Return the mean over respondents, with sampling weights if the wave is a sample."""
    return weighted_mean(values, wave.sample.weights) if wave.sample else mean(values.values())


def share_of_yeses(wave: Wave, question: str, asked: Collection[About]) -> float | None:
    """Return the share of yeses among the `asked` answers, weighted in a sample."""
    beliefs = wave.beliefs(question)
    yeses = [(who, pair) for who, pair in asked if beliefs[who][pair]]
    part, whole = _total(wave, yeses), _total(wave, asked)
    return part / whole if whole else None


def _total(wave: Wave, answers: Collection[About]) -> float:
    if wave.sample is None:
        return len(answers)
    frame, counted = pair_frame(wave), set(answers)
    return frame.total(frame.of(lambda *about: about in counted))


def _share_marked(
    wave: Wave, respondent: str | None, marks: Mapping[str, bool], target: str
) -> float | None:
    """Estimate the share of the town that would be marked, from the people in `marks`."""
    if wave.sample is None:
        return mean(marks.values())
    draw = wave.sample.draws.get(respondent or "")
    return weighted_mean(marks, draw.weights) if draw and target in wave.sample.covered else None
