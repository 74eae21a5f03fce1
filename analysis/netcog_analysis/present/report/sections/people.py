"""The agents' scores beside human scores, and the biases that people are known for."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import Tables, count, number, value, with_interval
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import SOCIAL_TIE
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.aggregations import LAS_INTERSECTION
from netcog_analysis.measures.human_scores import CREDIT, HUMAN_STUDIES
from netcog_analysis.present.report.findings import headline
from netcog_analysis.present.report.page import Block
from netcog_analysis.present.report.sections.rows import grid, label_of, rows_of_waves
from netcog_analysis.stats.confusion import ALL, THIRD_PARTY


def beside_people(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def line(label: str, everyone: Row, others: Row, biases: Row) -> list[str]:
        return [
            label,
            *(number(everyone, "mcc"), number(others, "mcc"), number(others, "hit_rate")),
            *(number(others, "false_alarm_rate", 3), number(others, "d_prime")),
            *(number(everyone, key, 3) for key in ("accuracy", "all_no_accuracy")),
            *(number(biases, key, 1) for key in ("own_degree_rank", "degree_rank_by_others")),
        ]

    lines = []
    for wave in waves:
        is_asked = bool(wave.answers_to(SOCIAL_TIE))
        question = SOCIAL_TIE if is_asked else headline(tables, wave).get("question_type")
        where = {"wave_id": wave.id, "question_type": question, "truth_layer": LAS_INTERSECTION}
        scores = [
            tables.first("scores_ties_summary", pair_scope=s, **where) for s in (ALL, THIRD_PARTY)
        ]
        if all(scores):
            label = f"{count(scores[0], 'n_respondents')} agents, {label_of(scores[0])}"
            lines.append(
                line(label, scores[0], scores[1], tables.first("scores_biases_summary", **where))
            )
    for study in HUMAN_STUDIES:
        scores = [study.scores[ALL], study.scores[THIRD_PARTY]]
        lines.append(line(f"{study.label}: friendship", scores[0], scores[1], study.biases))
    yield (
        "People have no event log, so their truth is what both members of a pair report (the LAS "
        "intersection). The agents are scored that way here too. The people were asked about "
        "directed friendship at work, in larger groups, so the comparison is a rough one. Nobody "
        "recorded what they saw, so the ranks here are raw: a partial view alone gives such a gap."
    )
    yield from grid(
        "Respondent means. Ranks are by degree, and 1 is the top.",
        "Respondents|MCC, all pairs|MCC, others'|Hit rate, others'|False alarms, others'|"
        "d', others'|Share of pairs right|The same for all no|Own rank|Rank given by others",
        lines,
        1,
    )
    yield " ".join([CREDIT, *(f"{study.citation}." for study in HUMAN_STUDIES)])


def biases(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    keys = ("ego_bias", "density_bias", "transitivity_bias", "closure_bias")
    rows = rows_of_waves(tables, "scores_biases_summary", waves, is_matching_truth=1)
    if rows:
        yield (
            "Ego: how many ranks higher respondents place themselves than others do. Density: "
            "perceived minus true. Transitivity: beyond that at matched density. Closure: how much "
            "likelier a false alarm is where the two have a tie in common. Seeing only part of a "
            "town gives most of these with no fault of the mind, so only the excess is a bias."
        )
    excesses = [row for row in rows if value(row, "density_bias_excess") is not None]
    yield from grid(
        "The excess over respondents who report just the true ties that they saw or heard of",
        "Question|Ego|Density|Transitivity|Closure",
        (
            [label_of(row), *(with_interval(row, f"{key}_excess") for key in keys)]
            for row in excesses
        ),
        1,
    )
    yield from grid(
        "The raw figures, with those of such respondents in brackets, where exposure is on record",
        "Question|Ego|Density|Transitivity|Closure",
        (
            [
                label_of(row),
                *(f"{with_interval(row, key)} [{number(row, f'exposed_{key}')}]" for key in keys),
            ]
            for row in rows
        ),
        1,
        folded=bool(excesses),
    )
    by_distance = (
        tables.where(
            "scores_by_distance",
            wave_id=wave.id,
            question_type=headline(tables, wave).get("question_type"),
            is_matching_truth=1,
        )
        for wave in waves
    )
    yield from grid(
        "Scores by the true steps from the respondent to the nearer of the pair",
        "Question|Steps|Pairs|Hit rate|Share seen or heard of|False alarms|d'",
        (
            [
                *(label_of(row), str(row["distance"]), number(row, "n_pairs", 0)),
                *(
                    number(row, key)
                    for key in ("hit_rate", "exposed_hit_rate", "false_alarm_rate", "d_prime")
                ),
            ]
            for rows in by_distance
            for row in rows
        ),
        2,
        folded=True,
    )
