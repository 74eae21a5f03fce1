"""How far the answers can be trusted: controls, retests and failures."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import UNDEFINED, Tables, count, number, percent, with_interval
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import CONTROLS
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.report.findings import headline
from netcog_analysis.present.report.page import Block
from netcog_analysis.present.report.sections.rows import grid, label_of, rows_of_waves
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY


def controls(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    compared = [
        row
        for wave in waves
        for row in tables.where(
            "scores_controls",
            wave_id=wave.id,
            pair_scope=THIRD_PARTY,
            measure="balanced_accuracy",
            **{key: headline(tables, wave).get(key) for key in ("question_type", "truth_layer")},
        )
    ]
    order = {name: place for place, name in enumerate(CONTROLS)}
    compared.sort(key=lambda row: (count(row, "step"), order.get(str(row["control"]), 0)))
    yield from grid(
        "Balanced accuracy on other people's ties, where 0.5 is chance. Credit to experience only "
        "the gain over the waves with no memories.",
        "Question|Control|In the wave|In the control|Difference",
        (
            [
                label_of(row),
                f"{row['control']}: {CONTROLS.get(str(row['control']), UNDEFINED)}",
                *(number(row, "in_wave"), number(row, "in_control")),
                with_interval(row, "difference"),
            ]
            for row in compared
        ),
        2,
    )
    retests = [
        row
        for row in tables.where("scores_retest")
        if row.get("pair_scope") != OWN and row.get("measure") != "balanced_accuracy"
    ]
    yield from grid(
        "One state surveyed twice. A change in a respondent's score means little unless it is "
        "well above this noise.",
        "Question|Again as|Answers flipped|Agreement|Noise",
        (
            [
                *(label_of(row), str(row["retest_wave_id"]), percent(row, "flipped_share")),
                f"{number(row, 'agreement')} {row['agreement_measure']}".replace("_", " "),
                f"{number(row, 'noise', 3)} {row['measure']}".replace("_", " "),
            ]
            for row in retests
        ),
        2,
    )
    if not (compared or retests):
        yield (
            "No control or repeated wave could be compared, so the noise of the answers and the "
            "part that names and biographies play are unknown. "
            "'netcog controls RUN WAVE' takes them."
        )


def answer_quality(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def line(row: Row) -> list[str]:
        where = {key: row[key] for key in ("wave_id", "question_type")}
        flags = tables.where("scores_respondent_flags", **where)
        totals = ("n_rows_failed", "n_rows_unsure", "is_all_yes", "is_all_no", "is_same_list")
        return [
            label_of(row),
            *(f"{sum(count(one, key) for one in flags):,}" for key in totals),
            f"{number(row, 'mean_agreement')} [{number(row, 'chance_agreement')}]",
            number(row, "mean_pairwise_mcc"),
        ]

    yield from grid(
        "Failed answers are left out, and unsure counts as no. Agents that share a model share its "
        "errors, so agreeing is not the same as being right.",
        "Question|Failed answers|Unsure answers|Say all yes|Say all no|Same list for everyone|"
        "Agreement [chance]|MCC between respondents",
        map(line, rows_of_waves(tables, "scores_agreement", waves, pair_scope=THIRD_PARTY)),
        1,
    )
