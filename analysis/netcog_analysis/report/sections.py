"""The scores of a run's report, section by section."""

from collections.abc import Iterable, Iterator, Sequence

from netcog_analysis.css.aggregations import LAS_INTERSECTION
from netcog_analysis.css.confusion import ALL, OWN, THIRD_PARTY
from netcog_analysis.css.human import CREDIT, HUMAN_STUDIES
from netcog_analysis.prose import duration
from netcog_analysis.reading.waves import Wave
from netcog_analysis.report.cells import (
    UNDEFINED,
    Tables,
    count,
    number,
    p_value,
    percent,
    value,
    with_interval,
)
from netcog_analysis.report.findings import FALSE_ALARM_WORDS, MISS_WORDS, headline
from netcog_analysis.report.page import Block, Dot, DotPlot, Grid, Shares
from netcog_analysis.tables.table import Row
from netcog_analysis.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    CONTROLS,
    LAYER_LABELS,
    SOCIAL_TIE,
)

_SCOPES = {THIRD_PARTY: "Other people's ties", OWN: "Their own ties"}


def _question(row: Row) -> str:
    return ALL_INSTRUMENT_LABELS[str(row["question_type"])]


def _label(row: Row) -> str:
    return f"{row['wave_id']}: {_question(row).lower()}"


def _truth(row: Row) -> str:
    window = count(row, "window_steps")
    return f"Talk, last {duration(window)}" if window else LAYER_LABELS[str(row["truth_layer"])]


def _of_waves(tables: Tables, stem: str, waves: Sequence[Wave], **wanted: object) -> list[Row]:
    return [row for wave in waves for row in tables.where(stem, wave_id=wave.id, **wanted)]


def _matching(tables: Tables, waves: Sequence[Wave], scope: str) -> list[Row]:
    return _of_waves(tables, "scores_ties_summary", waves, is_matching_truth=1, pair_scope=scope)


def _grid(
    caption: str, header: str, rows: Iterable[Sequence[str]], n_labels: int, *, folded: bool = False
) -> Iterator[Grid]:
    """Nothing, if there are no rows. `header` has its cells between bars."""
    if listed := list(rows):
        yield Grid(header.split("|"), listed, caption, n_labels, folded)


def ties(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    for scope, title in _SCOPES.items():
        if not (rows := _matching(tables, waves, scope)):
            continue
        dots = [
            Dot(
                _label(row),
                value(row, "mcc"),
                low=value(row, "mcc_ci_low"),
                high=value(row, "mcc_ci_high"),
                chance=value(row, "qap_null_95"),
                ceiling=value(tables.beside("scores_exposure_summary", row), "ceiling_mcc"),
            )
            for row in rows
        ]
        yield DotPlot(
            f"{title}: mean MCC against the truth that each question asks about. Chance reaches "
            "to the 95th percentile of scores with the names relabelled (QAP).",
            dots,
        )
        yield from _grid(
            f"{title}: tests of that mean, and how much of it rests on answers",
            "Question|Truth|p, relabelled|p, same degrees|MCC of the home or work guess|Answered|"
            "Respondents with no MCC",
            map(_test_cells, rows),
            2,
            folded=scope == OWN,
        )
        yield from _grid(
            f"{title}: respondent means, with what guessing gives in brackets",
            "Question|Hit rate|False alarms|Precision|Accuracy [all no]|Balanced accuracy|d'|"
            "Criterion",
            map(_score_cells, rows),
            1,
            folded=scope == OWN,
        )


def _test_cells(row: Row) -> list[str]:
    return [
        *(_label(row), _truth(row), p_value(row, "qap_p"), p_value(row, "rewired_p")),
        *(number(row, "affiliation_mcc"), percent(row, "coverage")),
        f"{count(row, 'mcc_n_undefined')} of {count(row, 'n_respondents')}",
    ]


def _score_cells(row: Row) -> list[str]:
    def beside_chance(score: str, chance: str = "") -> str:
        return f"{number(row, score)} [{number(row, chance or f'chance_{score}')}]"

    return [
        _label(row),
        *map(beside_chance, ("hit_rate", "false_alarm_rate", "precision")),
        beside_chance("accuracy", "all_no_accuracy"),
        *map(beside_chance, ("balanced_accuracy", "d_prime")),
        number(row, "criterion"),
    ]


def errors(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    scored = _matching(tables, waves, THIRD_PARTY)
    rows = list(filter(None, (tables.beside("error_attribution", row) for row in scored)))
    for noun, words in (("Misses", MISS_WORDS), ("False alarms", FALSE_ALARM_WORDS)):
        bars = [(_label(row), [count(row, label) for label in words]) for row in rows]
        if any(sum(counts) for _, counts in bars):
            caption = f"{noun} on other people's ties, by the first cause that fits."
            yield Shares(caption, list(words.values()), bars)
    exposure = (tables.beside("scores_exposure_summary", row) for row in rows)
    columns = ("n_ties", "n_exposed", "n_saw", "n_told", "n_biography", "n_words_only")
    yield from _grid(
        "How respondents could know of other people's true ties. One tie may have several routes.",
        "Question|True ties|Exposed|Saw|Was told|Biography|By the text matcher alone|Lucky hits",
        (
            [_label(row), *(number(seen, key, 0) for key in columns), number(row, "lucky_hit", 0)]
            for row, seen in zip(rows, exposure, strict=True)
        ),
        1,
    )


def whole_town(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def top(row: Row, key: str) -> str:
        return f"{number(row, key)} [{number(row, f'{key}_chance')}]"

    yield from _grid(
        "Rankings, by Kendall's tau-b. Chance is 0; that of the top places is in brackets. Where "
        "betweenness follows degree closely, hub and broker are one question.",
        "Question|Truth|tau-b|p|Best possible|Top 1|Top 3|Betweenness with degree|Answered",
        (
            [
                *(_label(row), _truth(row), with_interval(row, "tau_b"), p_value(row, "tau_b_p")),
                *(number(row, "tau_b_best"), top(row, "top1"), top(row, "top3")),
                *(number(row, "betweenness_degree_correlation"), percent(row, "coverage")),
            ]
            for row in _of_waves(tables, "scores_ranks_summary", waves)
        ),
        2,
    )
    yield from _grid(
        "Own position: how the self-ratings order the respondents, against their true degree.",
        "Wave|Truth|tau-b|p|Mean rating|Answered",
        (
            [
                *(str(row["wave_id"]), _truth(row), with_interval(row, "tau_b")),
                *(p_value(row, "tau_b_p"), number(row, "mean_rating"), percent(row, "coverage")),
            ]
            for row in _of_waves(tables, "scores_self_position", waves)
        ),
        2,
    )
    yield from _grid(
        "Groups, by mean adjusted Rand index (ARI) over many Louvain starts. Chance is 0. Where "
        "the starts disagree with each other, there is no truth to score.",
        "Wave|Truth|True groups are|ARI|p|ARI between starts|Answered",
        (
            [
                *(str(row["wave_id"]), _truth(row), str(row["community_truth"]).replace("_", " ")),
                *(with_interval(row, "ari"), p_value(row, "ari_p")),
                *(number(row, "mean_pairwise_ari"), percent(row, "coverage")),
            ]
            for row in _of_waves(tables, "scores_groups_summary", waves)
        ),
        3,
    )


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
            label = f"{count(scores[0], 'n_respondents')} agents, {_label(scores[0])}"
            lines.append(
                line(label, scores[0], scores[1], tables.first("scores_biases_summary", **where))
            )
    for study in HUMAN_STUDIES:
        scores = [study.scores[ALL], study.scores[THIRD_PARTY]]
        lines.append(line(f"{study.label}: friendship", scores[0], scores[1], study.biases))
    yield (
        "People have no event log, so their truth is what both members of a pair report (the LAS "
        "intersection). The agents are scored that way here too. The people were asked about "
        "directed friendship at work, in larger groups, so the comparison is a rough one."
    )
    yield from _grid(
        "Respondent means. Ranks are by degree, and 1 is the top.",
        "Respondents|MCC, all pairs|MCC, others'|Hit rate, others'|False alarms, others'|"
        "d', others'|Accuracy|All-no accuracy|Own rank|Rank given by others",
        lines,
        1,
    )
    yield " ".join([CREDIT, *(f"{study.citation}." for study in HUMAN_STUDIES)])


def biases(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    keys = ("ego_bias", "density_bias", "transitivity_bias", "closure_bias")
    yield from _grid(
        "Ego: how many ranks higher respondents place themselves than others do. Density: "
        "perceived minus true. Transitivity: beyond that at matched density. Closure: how much "
        "likelier a false alarm is where the two have a tie in common.",
        "Question|Ego|Density|Transitivity|Closure",
        (
            [_label(row), *(with_interval(row, key) for key in keys)]
            for row in _of_waves(tables, "scores_biases_summary", waves, is_matching_truth=1)
        ),
        1,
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
    yield from _grid(
        "Accuracy by the true steps from the respondent to the nearer of the pair",
        "Question|Steps|Pairs|Hit rate|False alarms|d'",
        (
            [
                *(_label(row), str(row["distance"]), number(row, "n_pairs", 0)),
                *(number(row, key) for key in ("hit_rate", "false_alarm_rate", "d_prime")),
            ]
            for rows in by_distance
            for row in rows
        ),
        2,
        folded=True,
    )


def windows(tables: Tables) -> Iterator[Block]:
    yield from _grid(
        "Who talked within a window before each wave. A cumulative network never loses a tie, so "
        "a shock shows only here.",
        "Question|Window|Ties|Shocked agent's degree|MCC, others' ties",
        (
            [
                _label(row) if row.get("question_type") else str(row["wave_id"]),
                duration(count(row, "window_steps"))
                + ", reaching back before the shock" * count(row, "spans_shock"),
                *(number(row, "n_ties", 0), number(row, "target_degree", 0)),
                with_interval(row, "third_party_mcc"),
            ]
            for row in tables.where("scores_by_window")
        ),
        2,
    )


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
    yield from _grid(
        "Balanced accuracy on other people's ties, where 0.5 is chance. Credit to experience only "
        "the gain over the waves with no memories.",
        "Question|Control|In the wave|In the control|Difference",
        (
            [
                _label(row),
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
    yield from _grid(
        "One state surveyed twice. A change in a respondent's score means little unless it is "
        "well above this noise.",
        "Question|Again as|Answers flipped|Agreement|Noise",
        (
            [
                *(_label(row), str(row["retest_wave_id"]), percent(row, "flipped_share")),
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
            _label(row),
            *(f"{sum(count(one, key) for one in flags):,}" for key in totals),
            f"{number(row, 'mean_agreement')} [{number(row, 'chance_agreement')}]",
            number(row, "mean_pairwise_mcc"),
        ]

    yield from _grid(
        "Failed and unsure answers are missing, never no. Agents that share a model share its "
        "errors, so agreement is not accuracy.",
        "Question|Failed answers|Unsure answers|Say all yes|Say all no|Same list for everyone|"
        "Agreement [chance]|MCC between respondents",
        map(line, _of_waves(tables, "scores_agreement", waves, pair_scope=THIRD_PARTY)),
        1,
    )
