"""The top of a run's report: a finding, a picture, a table, and what could undermine them."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import (
    UNDEFINED,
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
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.report import claims
from netcog_analysis.present.report.findings import (
    GUESS_WORDS,
    headline,
    n_defined,
    tests_against_chance,
)
from netcog_analysis.present.report.page import Block, DotPlot, Finding, Findings
from netcog_analysis.present.report.sections import sampled
from netcog_analysis.present.report.sections.rows import grid, truth_of
from netcog_analysis.present.report.sections.ties import dots
from netcog_analysis.stats.confusion import THIRD_PARTY

_MEASURES = {"tau_b": "tau-b", "ari": "ARI"}


def leading_wave(tables: Tables, waves: Sequence[Wave]) -> Wave | None:
    """Return the last wave in which a tie question can be scored."""
    scored = (
        one for one in reversed(waves) if headline(tables, one) or sampled.headline(tables, one)
    )
    return next(scored, None)


def opening(tables: Tables, wave: Wave, waves: Sequence[Wave]) -> Iterator[Block]:
    if wave.sample:
        yield from sampled.opening(tables, wave)
        return
    row = headline(tables, wave)
    verdict, _ = tests_against_chance(row)
    yield Findings("", [Finding(claims.lead_on_ties(verdict), _size(tables, wave, row))])
    rows = [(one, found) for one in waves if (found := headline(tables, one))]
    yield DotPlot(
        "The correlation of answers with the true ties (MCC), as a mean over respondents. The "
        "ceiling is the score for reporting just the ties that one saw or heard of.",
        [
            dot
            for scope, title in claims.TIE_SCOPES.items()
            for one, found in rows
            for dot in dots(tables, _in_scope(tables, found, scope), f"{title}, {one.id}")
        ],
    )
    yield from grid(
        f"Wave {wave.id}. On each score 0 is chance and 1 is perfect.",
        "What they were asked|Finding|Score (95% interval)|From own ties alone",
        _abilities(tables, wave, row),
        2,
    )


def _in_scope(tables: Tables, row: Row, scope: str) -> Row:
    return tables.beside("scores_ties_summary", {**row, "pair_scope": scope})


def _size(tables: Tables, wave: Wave, row: Row) -> str:
    if value(row, "mcc") is None:
        return (
            f"In wave {wave.id}, each of them gave one answer about all such pairs, or none, or "
            "the truth is the same for all those pairs."
        )
    exposure = tables.beside("scores_exposure_summary", row)
    came = f" They had seen or heard of {percent(exposure, 'exposed_share')}." * (
        value(exposure, "exposed_share") is not None
    )
    return (
        f"In wave {wave.id} they named {percent(row, 'pooled_hit_rate')} of the true ties between "
        f"other people ({truth_of(row).lower()}).{came}"
    )


def _abilities(tables: Tables, wave: Wave, row: Row) -> Iterator[list[str]]:
    for scope, title in claims.TIE_SCOPES.items():
        ties = _in_scope(tables, row, scope)
        verdict = (
            "cannot be scored" if value(ties, "mcc") is None else tests_against_chance(ties)[0]
        )
        guess = number(ties, "contacts_mcc") if scope == THIRD_PARTY else UNDEFINED
        yield [f"{title} (MCC)", verdict, with_interval(ties, "mcc"), guess]
    for one in claims.town_scores(tables, wave):
        scores = with_interval(one.row, one.measure), number(one.row, f"ego_{one.measure}")
        yield [f"{one.ability} ({_MEASURES[one.measure]})", one.verdict, *scores]


def doubts(tables: Tables, wave: Wave) -> Iterator[Finding]:
    """What could undermine the finding about this wave."""
    if row := headline(tables, wave):
        yield from _other_explanations(row)
        yield from _gaps(tables, wave, row)
    elif is_significant(sampled.headline(tables, wave), "qap_p"):
        yield Finding(
            "A guess could explain it.",
            "A sampled wave is not compared with guessing from one's own contacts, from homes and "
            "workplaces, or from who is popular. A full wave is.",
        )
    yield Finding(
        "This is one run.",
        "Its respondents share one town, so its intervals do not show how runs vary. An "
        "experiment does.",
    )


def _other_explanations(row: Row) -> Iterator[Finding]:
    if not is_significant(row, "qap_p"):
        return
    for guess, words in GUESS_WORDS.items():
        if value(row, f"{guess}_mcc") is not None and sign_of(row, f"mcc_over_{guess}") != 1:
            yield Finding(
                f"{words} could explain it.",
                f"That scores {number(row, f'{guess}_mcc')}, and their {number(row, 'mcc')} is not "
                "clearly better.",
            )
    if can_reject(row, "rewired") and not is_significant(row, "rewired_p"):
        yield Finding(
            "Knowing who is popular could explain it.",
            "Their answers fit other networks with the same degrees about as well.",
        )


def _gaps(tables: Tables, wave: Wave, row: Row) -> Iterator[Finding]:
    asked, n = count(row, "n_respondents"), n_defined(row, "mcc")
    if 0 < n < asked:
        yield Finding(
            f"The mean leaves out {asked - n} of {asked} respondents.",
            "They have no MCC, as when they named no tie between other people. With everyone's "
            f"answers pooled, it is {number(row, 'pooled_mcc')}.",
        )
    if not tables.beside("scores_exposure_summary", row):
        yield Finding(
            "What they could have known is not on record.",
            "So a low score may come from the town, and a bias from seeing only part of it.",
        )
    if not tables.where("scores_controls", wave_id=wave.id):
        yield Finding(
            "This wave has no controls.",
            "So the part that names, biographies and wording play is unknown. 'netcog controls RUN "
            "WAVE' takes them.",
        )
