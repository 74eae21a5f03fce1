"""Sampled waves: how they were drawn, and their weighted scores."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import (
    Tables,
    can_reject,
    count,
    is_significant,
    number,
    percent,
    sign_of,
    value,
    with_interval,
)
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, INTERACTION_TIE
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.sampled.ties import FAR, NEAR, TARGET
from netcog_analysis.measures.sampled.wording import how_sampled
from netcog_analysis.present.report.claims import (
    ABOVE,
    NOT_ABOVE,
    TIE_SCOPES,
    UNTESTABLE,
    lead_on_ties,
)
from netcog_analysis.present.report.findings import FALSE_ALARM_WORDS, MISS_WORDS
from netcog_analysis.present.report.page import Block, Dot, DotPlot, Finding, Findings
from netcog_analysis.present.report.sections.rows import grid, label_of, rows_of_waves, truth_of
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY
from netcog_analysis.tables.sampled import CONTROLS, SCORES

_SCOPES = {OWN: "own", NEAR: "near", TARGET: "a target's", FAR: "far"}


def headline(tables: Tables, wave: Wave) -> Row:
    """Return a sampled wave's third-party MCC row. Empty for a full wave."""
    rows = tables.where(SCORES, wave_id=wave.id, pair_scope=THIRD_PARTY, measure="mcc")
    return min(rows, key=lambda row: row["question_type"] != INTERACTION_TIE, default={})


def _verdict(row: Row) -> str:
    if not can_reject(row, "qap"):
        return UNTESTABLE
    return ABOVE if is_significant(row, "qap_p") and sign_of(row, "estimate") == 1 else NOT_ABOVE


def opening(tables: Tables, wave: Wave) -> Iterator[Block]:
    row = headline(tables, wave)
    sampled = f"Wave {wave.id} is a sample, and its scores are weighted."
    yield Findings("", [Finding(lead_on_ties(_verdict(row)), sampled)])
    scopes = {title: {**row, "pair_scope": scope} for scope, title in TIE_SCOPES.items()}
    ends = ("estimate", "estimate_ci_low", "estimate_ci_high")
    dots = []
    for title, cells in scopes.items():
        mcc, low, high = (value(_beside(tables, cells, "mcc"), column) for column in ends)
        dots.append(Dot(title, mcc, low, high, None))
    yield DotPlot("The correlation of answers with the true ties (MCC). Chance is 0.", dots)
    shares = ("hit_rate", "ceiling_hit_rate", "false_alarm_rate")
    yield from grid(
        f"Wave {wave.id}: {truth_of(row).lower()}.",
        "What they were asked|True ties named|True ties seen or heard of|Untied pairs named",
        (
            [title, *(_cell(tables, cells, one) for one in shares)]
            for title, cells in scopes.items()
        ),
        1,
    )


def findings(tables: Tables, wave: Wave) -> Findings:
    row = headline(tables, wave)
    title = f"Wave {wave.id}, step {wave.step}"
    found = [Finding("This wave was sampled, and its scores are weighted.", how_sampled(wave))]
    if row:
        title += f", {ALL_INSTRUMENT_LABELS[str(row['question_type'])].lower()}"
        found += _of_ties(tables, row)
    return Findings(title, found)


def _of_ties(tables: Tables, row: Row) -> Iterator[Finding]:
    def said(measure: str, scope: str = THIRD_PARTY) -> str:
        return _cell(tables, {**row, "pair_scope": scope}, measure)

    verdict = "cannot be scored" if value(row, "estimate") is None else _verdict(row)
    yield Finding(
        f"Other people's ties: {verdict}.",
        f"MCC (the correlation of answers with truth) is {said('mcc')}, where guessing gives 0. "
        f"The hit rate is {said('hit_rate', OWN)} on their own ties, {said('hit_rate', NEAR)} on "
        f"those of their contacts, and {said('hit_rate', FAR)} on those farther off.",
    )
    if value(_beside(tables, row, "ceiling_hit_rate"), "estimate") is not None:
        yield Finding(
            f"The exposure ceiling is a hit rate of {said('ceiling_hit_rate')}.",
            "That is the share of other people's ties that came their way. "
            f"Their hit rate is {said('recall_exposed')} on those, and {said('recall_unexposed')} "
            "on the rest.",
        )


def scores(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def rows(measure: str, **wanted: object) -> list[Row]:
        return rows_of_waves(tables, SCORES, waves, measure=measure, **wanted)

    def line(row: Row, *measures: str) -> list[str]:
        return [label_of(row), truth_of(row), *(_cell(tables, row, one) for one in measures)]

    others = rows("mcc", pair_scope=THIRD_PARTY)
    yield from grid(
        "Other people's ties. Chance is an MCC of 0.",
        "Question|True ties are|MCC|Hit rate|False-alarm rate|Answered",
        (
            [*line(row, "mcc", "hit_rate", "false_alarm_rate"), _share(tables, row, "coverage")]
            for row in others
        ),
        2,
    )
    yield from grid(
        "The hit rate by distance. A near pair includes a contact of the respondent.",
        "|".join(
            ["Question|True ties are", *(f"{name.capitalize()} ties" for name in _SCOPES.values())]
        ),
        (
            [*line(row), *(_cell(tables, {**row, "pair_scope": s}, "hit_rate") for s in _SCOPES)]
            for row in others
        ),
        2,
    )
    yield from grid(
        "Other people's ties, asked pair by pair. Chance is an AUC of 0.5.",
        "Question|True ties are|AUC",
        (line(row, "auc") for row in rows("auc", pair_scope=THIRD_PARTY)),
        2,
    )
    for noun, words in (("misses", MISS_WORDS), ("false alarms", FALSE_ALARM_WORDS)):
        labels = [label for label in words if rows(label)]
        yield from grid(
            f"Where the {noun} on other people's ties come from, as shares of them.",
            "|".join(["Question|True ties are", *(words[label].capitalize() for label in labels)]),
            (
                line(row, *labels)
                for row in others
                if labels and count(_beside(tables, row, labels[0]), "n_answers")
            ),
            2,
        )
    yield from grid(
        "Rankings and own position by Kendall's tau-b, and groups by the adjusted Rand index, as "
        "they would be over the whole town. Chance is 0, but own ties alone score above it: "
        "'netcog controls RUN WAVE ego' shows by how much.",
        "Question|True ties are|Score",
        (line(row, measure) for measure in ("tau_b", "ari") for row in rows(measure)),
        2,
    )
    yield from grid(
        "Controls, by hit rate less false-alarm rate on other people's ties.",
        "Question|True ties are|Control|In the wave|In the control|Difference",
        (
            [
                *(*line(row), str(row["control"]), number(row, "in_wave", 3)),
                *(number(row, "in_control", 3), with_interval(row, "difference", 3)),
            ]
            for row in tables.where(CONTROLS, pair_scope=THIRD_PARTY, measure="recall_minus_fpr")
        ),
        3,
        folded=True,
    )


def _beside(tables: Tables, row: Row, measure: str) -> Row:
    keys = ("wave_id", "question_type", "truth_layer", "window_steps", "pair_scope")
    return tables.first(SCORES, measure=measure, **{key: row[key] for key in keys})


def _cell(tables: Tables, row: Row, measure: str) -> str:
    """Format an estimate to three places, since a large town's rates are small."""
    return with_interval(_beside(tables, row, measure), "estimate", 3)


def _share(tables: Tables, row: Row, measure: str) -> str:
    return percent(_beside(tables, row, measure), "estimate")
