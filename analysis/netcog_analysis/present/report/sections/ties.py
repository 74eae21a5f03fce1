"""Ties against chance, and where the errors come from."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import (
    Tables,
    can_reject,
    count,
    number,
    percent,
    value,
    with_interval,
)
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import OVERALL
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import EXPOSURE_UNKNOWN
from netcog_analysis.present.report.claims import TIE_SCOPES
from netcog_analysis.present.report.findings import (
    FALSE_ALARM_WORDS,
    MISS_WORDS,
    mean_auc,
    n_defined,
)
from netcog_analysis.present.report.page import Block, Dot, DotPlot, Shares
from netcog_analysis.present.report.sections.rows import (
    grid,
    label_of,
    matching_rows,
    p_cell,
    rows_of_waves,
    truth_of,
)
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY


def ties(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    for scope, title in TIE_SCOPES.items():
        if not (rows := matching_rows(tables, waves, scope)):
            continue
        points = [dot for row in rows for dot in dots(tables, row, label_of(row))]
        caption = (
            f"{title}: mean MCC against the truth that each question asks about. Chance reaches "
            "to the 95th percentile of scores with the names relabelled (QAP), where it can be "
            "tested."
        )
        if len(points) > len(rows):
            caption += (
                " Some respondents have no ceiling, as when they were exposed to nothing, so the "
                "ceiling is drawn on a second line, beside the mean of those who have one."
            )
        yield DotPlot(caption, points)
        yield from grid(
            f"{title}: tests of that mean, and how much of it rests on answers",
            "Question|True ties are|p, relabelled|p, same degrees|MCC of the home or work guess|"
            "MCC of the contacts guess|Answered|"
            "Respondents with no MCC",
            map(_test_cells, rows),
            2,
            folded=scope == OWN,
        )
        yield from grid(
            f"{title}: respondent means, with what guessing gives in brackets",
            "Question|Hit rate|False alarms|Precision|Share of pairs right [all no]|"
            "Balanced accuracy|d'|Criterion",
            map(_score_cells, rows),
            1,
            folded=scope == OWN,
        )
        yield from grid(
            f"{title}: with the unsure answers dropped. Respondents then choose which pairs they "
            "are scored on, so these scores are usually higher, and no finding rests on them.",
            "Question|Answered yes or no|MCC|Hit rate|False alarms|d'",
            (
                [
                    *(label_of(row), percent(row, "sure_coverage"), with_interval(row, "sure_mcc")),
                    *(
                        number(row, f"sure_{one}")
                        for one in ("hit_rate", "false_alarm_rate", "d_prime")
                    ),
                ]
                for row in rows
                if count(row, "n_unsure")
            ),
            1,
            folded=True,
        )


def dots(tables: Tables, row: Row, title: str) -> Iterator[Dot]:
    """Yield a plot's dots. A ceiling is drawn only beside a mean over the same respondents."""

    def dot(label: str, cells: Row, column: str, chance: float | None, top: float | None) -> Dot:
        low, high = (value(cells, f"{column}_ci_{end}") for end in ("low", "high"))
        return Dot(label, value(cells, column), low, high, chance, top)

    exposure = tables.beside("scores_exposure_summary", row)
    ceiling, n_paired = value(exposure, "paired_ceiling_mcc"), n_defined(exposure, "gap_mcc")
    is_same = n_paired == n_defined(row, "mcc")
    chance = value(row, "qap_null_95") if can_reject(row, "qap") else None
    yield dot(title, row, "mcc", chance, ceiling if is_same else None)
    if ceiling is not None and not is_same:
        label = f"\u2026 the {n_paired} of {count(row, 'n_respondents')} with a ceiling"
        yield dot(label, exposure, "paired_mcc", None, ceiling)


def pair_by_pair(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def is_shown(row: Row) -> bool:
        """Whether the row uses its question's matching truth, or the question has none."""
        keys = {key: row[key] for key in ("wave_id", "question_type")}
        matching = tables.first("scores_ties_summary", is_matching_truth=1, **keys)
        return not matching or matching["truth_layer"] == row["truth_layer"]

    rows = rows_of_waves(tables, "tie_auc", waves, respondent=OVERALL, pairs=THIRD_PARTY)
    yield from grid(
        "Ties asked pair by pair: the mean area under the ROC curve (AUC) of the probability of "
        "yes. Chance is 0.5, and no threshold is needed.",
        "Question|True ties are|AUC, others' ties|AUC, own ties|Failed pairs, others'",
        (
            [
                *(label_of(row), truth_of(row), with_interval(row, "auc")),
                *(with_interval(mean_auc(tables, row, OWN), "auc"), number(row, "n_missing", 0)),
            ]
            for row in filter(is_shown, rows)
        ),
        2,
    )


def _test_cells(row: Row) -> list[str]:
    return [
        *(label_of(row), truth_of(row), p_cell(row, "qap"), p_cell(row, "rewired")),
        *(number(row, "affiliation_mcc"), number(row, "contacts_mcc"), percent(row, "coverage")),
        f"{count(row, 'mcc_n_undefined')} of {count(row, 'n_respondents')}",
    ]


def _score_cells(row: Row) -> list[str]:
    def beside_chance(score: str, chance: str = "") -> str:
        return f"{number(row, score)} [{number(row, chance or f'chance_{score}')}]"

    return [
        label_of(row),
        *map(beside_chance, ("hit_rate", "false_alarm_rate", "precision")),
        beside_chance("accuracy", "all_no_accuracy"),
        *map(beside_chance, ("balanced_accuracy", "d_prime")),
        number(row, "criterion"),
    ]


_RARER_ROUTES = (
    ("n_overheard", "Overheard"),
    ("n_in_group", "In a group"),
    ("n_read", "Read"),
    ("n_public", "Public"),
)


def of_systems(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    rates = ("hit_rate", "false_alarm_rate")
    yield from grid(
        "Answers about the ties that systems make, such as follows, pooled over respondents. In a "
        "full wave a tie's direction must be right. In a sampled wave either direction counts.",
        "Question|Pairs|Hit rate|False-alarm rate|MCC|True ties that they were shown",
        (
            [
                label_of(row),
                {OWN: "own", THIRD_PARTY: "other people's"}[str(row["pair_scope"])],
                *(with_interval(row, rate) for rate in rates),
                *(number(row, key) for key in ("mcc", "exposed_share")),
            ]
            for row in rows_of_waves(tables, "scores_system_ties", waves)
        ),
        2,
    )


def errors(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    scored = matching_rows(tables, waves, THIRD_PARTY)
    rows = list(filter(None, (tables.beside("error_attribution", row) for row in scored)))
    misses = dict(MISS_WORDS)
    if not any(count(row, EXPOSURE_UNKNOWN) for row in rows):
        del misses[EXPOSURE_UNKNOWN]
    for noun, words in (("Misses", misses), ("False alarms", FALSE_ALARM_WORDS)):
        bars = [(label_of(row), [count(row, label) for label in words]) for row in rows]
        if any(sum(counts) for _, counts in bars):
            caption = f"{noun} on other people's ties, by the first cause that fits."
            yield Shares(caption, list(words.values()), bars)
    exposure = [tables.beside("scores_exposure_summary", row) for row in rows]
    columns = {"n_ties": "True ties", "n_exposed": "Exposed", "n_saw": "Saw", "n_told": "Was told"}
    columns |= {key: name for key, name in _RARER_ROUTES if any(one.get(key) for one in exposure)}
    columns |= {"n_biography": "Biography", "n_words_only": "By the text matcher alone"}
    yield from grid(
        "How respondents could know of other people's true ties. One tie may have several routes.",
        "|".join(["Question", *columns.values(), "Lucky hits"]),
        (
            [label_of(row), *(number(seen, key, 0) for key in columns), number(row, "lucky_hit", 0)]
            for row, seen in zip(rows, exposure, strict=True)
        ),
        1,
    )
