"""One person's standing, as each of the others sees it."""

from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.ranks import values_by_name
from netcog_analysis.scores.uncertainty import mean


def perceived_degrees(wave: Wave, question: str, target: str) -> dict[str, float | None]:
    # Scaling the answered pairs keeps an unsure or failed answer from counting as "no".
    others = len(wave.roster) - 1
    return {
        respondent: mean(others * tied for pair, tied in beliefs.items() if target in pair)
        for respondent, beliefs in wave.beliefs(question).items()
        if respondent != target
    }


def perceived_ranks(wave: Wave, question: str, target: str) -> dict[str, float | None]:
    return {
        respondent: values_by_name(rows).get(target)
        for respondent, rows in wave.answers_to(question).items()
        if respondent != target
    }
