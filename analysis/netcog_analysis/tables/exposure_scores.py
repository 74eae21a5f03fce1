"""What each respondent scored, beside what their exposure to the ties allowed."""

from collections.abc import Iterator, Mapping

import numpy as np

from netcog_analysis.base.table import Cell, Row, Table
from netcog_analysis.base.vocabulary import (
    BIOGRAPHY,
    IN_GROUP,
    OVERHEARD,
    PUBLIC,
    READ,
    SAW,
    TOLD,
    TOOK_PART,
)
from netcog_analysis.data.css import Floats, css_of_wave
from netcog_analysis.measures.exposure import (
    ANY_ROUTE,
    BIOGRAPHY_ONLY,
    WORDS_ONLY,
    Exposed,
    exposed_ties,
    questions_and_truths,
)
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.wave_ties import by_perceiver
from netcog_analysis.stats.confusion import PAIR_SCOPES, defined, divide, scope_mask
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, mean_of, pooled
from netcog_analysis.tables import scored
from netcog_analysis.tables.ties.rows import mean_cells

_ABOUT = (
    "The exposure ceiling is the score of a respondent who says yes to exactly the true ties that "
    "they were exposed to, over the pairs that they answered. Exposure comes from the event log, "
    "not from memory. Inference can exceed the ceiling. A tie can be exposed by several routes."
)
_LEADING = {**scored.WAVE, **scored.QUESTION, **scored.TRUTH, **scored.SCOPE}
_ROUTES = {
    TOOK_PART: "by taking part",
    SAW: "by seeing it",
    TOLD: "by being told",
    BIOGRAPHY: "in the biography",
    OVERHEARD: "by overhearing it, or a line about it",
    IN_GROUP: "by being in a group's conversation with both",
    READ: "by reading of it on a feed or another channel",
    PUBLIC: "in the town's collective memory",
    BIOGRAPHY_ONLY: "in the biography and in no other way",
    WORDS_ONLY: "only by speech that a text matcher read, which can be wrong",
}
_COUNTS = {
    "n_answered": "Pairs with a usable answer",
    "n_missing": "Pairs without one, which are left out",
    "n_ties": "Answered pairs that are true ties",
    "n_exposed": "Those that the respondent was exposed to, by any route",
    "n_unexposed": "Those that they were not",
    **{f"n_{route}": f"True ties exposed {how}" for route, how in _ROUTES.items()},
    "hits_exposed": "Exposed ties that got a yes",
    "hits_unexposed": "Unexposed ties that got a yes",
}
_RATES = {
    "exposed_share": ("n_exposed", "n_ties"),
    "recall_exposed": ("hits_exposed", "n_exposed"),
    "recall_unexposed": ("hits_unexposed", "n_unexposed"),
}
_MEASURES = {"hit_rate": "hit rate", "balanced_accuracy": "balanced accuracy", "mcc": "MCC"}
_SCORES = {
    name: meaning
    for measure, words in _MEASURES.items()
    for name, meaning in {
        measure: f"The respondent's {words}",
        f"ceiling_{measure}": f"The ceiling's {words}",
        f"gap_{measure}": "Ceiling minus actual, where both are defined",
    }.items()
}
_PAIRED = {
    f"paired_{name}": f"{name}, over just the respondents who have a gap_{measure}"
    for measure in _MEASURES
    for name in (measure, f"ceiling_{measure}")
}
_RANGES = {name: (-2, 2) if name.startswith("gap") else (0, 1) for name in (*_SCORES, *_PAIRED)}
_RANGES |= {"mcc": (-1, 1), "paired_mcc": (-1, 1)}


def exposure_tables(scorer: Scorer) -> list[Table]:
    rows: list[Row] = []
    summaries: list[Row] = []
    for start, exposed in _blocks(scorer):
        for scope in PAIR_SCOPES:
            shared: Row = {**start, "pair_scope": scope}
            counts, scores = _counts(exposed, scope), _scores(exposed, scope)
            rates = {name: divide(counts[a], counts[b]) for name, (a, b) in _RATES.items()}
            rows += (
                {
                    **shared,
                    "respondent": respondent,
                    **{name: int(values[row]) for name, values in counts.items()},
                    **{name: defined(values[row]) for name, values in (rates | scores).items()},
                }
                for row, respondent in enumerate(exposed.css.perceivers)
            )
            summaries.append({**shared, **_summary(exposed, counts, scores)})
    rate_meanings = {name: f"{part} / {whole}" for name, (part, whole) in _RATES.items()}
    summary_columns = {**_LEADING, "n_respondents": "Respondents who were asked", **_COUNTS}
    for name, meaning in rate_meanings.items():
        summary_columns |= scored.interval_columns(name, meaning)
    for name, meaning in _SCORES.items():
        summary_columns |= scored.interval_columns(name, f"Mean over respondents. {meaning}")
        summary_columns[f"{name}_n_undefined"] = "Respondents who are left out of that mean"
    for name, meaning in _PAIRED.items():
        summary_columns |= scored.interval_columns(name, meaning)
    return [
        Table(
            "scores_exposure",
            _ABOUT,
            {**_LEADING, **scored.RESPONDENT, **_COUNTS, **rate_meanings, **_SCORES},
            rows,
        ),
        Table(
            "scores_exposure_summary",
            f"{_ABOUT} Counts are sums over respondents. {INTERVAL_CAVEAT}",
            summary_columns,
            summaries,
        ),
    ]


def exposure_notes(scorer: Scorer) -> list[str]:
    folder = scorer.folder
    found = {wave.id: folder.evidence(wave) for wave in folder.full_waves}
    notes = []
    if lacking := [name for name, evidence in found.items() if evidence is None]:
        notes.append(
            "The exposure ceiling and the sources of errors cannot be computed without an event "
            f"log: there is no ground_truth/exposure_WAVE.csv for {', '.join(lacking)}. netcog "
            "writes it with each wave, unless diagnostics are off."
        )
    return notes + [
        f"Wave {name} has no tie_memories_{name}.csv, so its errors are not labelled."
        for name, evidence in found.items()
        if evidence and evidence.memories is None
    ]


def _blocks(scorer: Scorer) -> Iterator[tuple[Row, Exposed]]:
    for wave in scorer.folder.full_waves:
        if evidence := scorer.folder.evidence(wave):
            for asked in questions_and_truths(scorer, wave):
                start = scored.leading(scorer.folder, wave, asked.truth)
                exposed = exposed_ties(css_of_wave(wave, asked.question), asked, evidence)
                yield {**start, "question_type": asked.question}, exposed


def _counts(exposed: Exposed, scope: str) -> dict[str, Floats]:
    overall, known = exposed.actual(scope), exposed.actual(scope, ANY_ROUTE)
    n_ties = overall.tp + overall.fn
    return {
        "n_answered": overall.n_pairs,
        "n_missing": scope_mask(exposed.css, scope).sum(axis=-1) - overall.n_pairs,
        "n_ties": n_ties,
        "n_exposed": known.n_pairs,
        "n_unexposed": n_ties - known.n_pairs,
        **{f"n_{route}": exposed.actual(scope, route).n_pairs for route in _ROUTES},
        "hits_exposed": known.tp,
        "hits_unexposed": overall.tp - known.tp,
    }


def _scores(exposed: Exposed, scope: str) -> dict[str, Floats]:
    actual, ceiling = exposed.actual(scope), exposed.ceiling(scope)
    scores: dict[str, Floats] = {}
    for measure in _MEASURES:
        got, best = getattr(actual, measure), getattr(ceiling, measure)
        scores |= {measure: got, f"ceiling_{measure}": best, f"gap_{measure}": best - got}
    return scores


def _summary(exposed: Exposed, counts: Mapping[str, Floats], scores: Mapping[str, Floats]) -> Row:
    names = exposed.css.perceivers
    row: dict[str, Cell] = {"n_respondents": len(names)}
    row |= {name: int(values.sum()) for name, values in counts.items()}
    for name, (part, whole) in _RATES.items():
        each = zip(counts[part].tolist(), counts[whole].tolist(), strict=True)
        sample = pooled(dict(zip(names, each, strict=True)))
        row |= scored.interval_cells(name, sample.estimate(0, 1))
    for name, values in scores.items():
        estimate = mean_of(by_perceiver(exposed.css, values)).estimate(*_RANGES[name])
        row |= scored.interval_cells(name, estimate)
        row[f"{name}_n_undefined"] = int(np.isnan(values).sum())
    # The two MCCs are undefined for different respondents, so also average over those with both.
    for measure in _MEASURES:
        for name in (measure, f"ceiling_{measure}"):
            values = np.where(np.isnan(scores[f"gap_{measure}"]), np.nan, scores[name])
            row |= mean_cells(f"paired_{name}", values, *_RANGES[f"paired_{name}"])
    return row
