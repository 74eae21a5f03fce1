"""The summary of a cognitive social structure, for reading in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from netcog_analysis.base.numbers import SIGNIFICANT
from netcog_analysis.measures.aggregations import CONSENSUS, LAS_INTERSECTION, LAS_UNION
from netcog_analysis.stats.confusion import PAIR_SCOPES, THIRD_PARTY

Summary = Mapping[str, Any]

TRUTHS = {
    LAS_INTERSECTION: "the LAS intersection (both people report the tie)",
    LAS_UNION: "the LAS union (either person reports the tie)",
    CONSENSUS: "the consensus (at least half of the other perceivers report the tie)",
}
_SCORES = {
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
    "precision": "Precision",
    "accuracy": "Accuracy",
    "all_no_accuracy": "  of saying no to all",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "d_prime": "d'",
    "criterion": "Criterion",
}
_PAIR_COUNTS = {
    "n_pairs": "Answers scored",
    "n_unsure": "  left empty",
    "n_unasked": "  without a row",
    "n_without_truth": "  without a truth",
}
_NULLS = {"qap": "relabelled truths (QAP)", "rewired": "rewired truths, degrees kept"}
_FLAGS = {"all_yes": "All yes", "all_no": "All no", "same_list": "Same list for every person"}


def basis(summary: Summary) -> str:
    """What was scored, how it was read, and against what."""
    truth = summary["truth"]
    direction = "directed" if summary["directed"] else "undirected (each pair counts once)"
    return (
        f"{summary['data']}: {len(summary['perceivers'])} of {summary['roster_size']} people "
        f"answered. Ties are {direction}. Truth: {TRUTHS.get(truth['kind'], truth['data'])}, "
        f"with {truth['edges']} ties in {summary['pairs_scored']} pairs."
    )


def readable(summary: Summary) -> str:
    blocks = (
        [basis(summary).replace(" Truth:", "\nTruth:"), *_absent(summary)],
        _headline(summary),
        _scores(summary["scores"]),
        _networks(summary),
        _biases(summary),
        _distances(summary["by_distance"]),
        _respondents(summary),
        [f"Note: {note}" for note in summary["notes"]],
    )
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _absent(summary: Summary) -> list[str]:
    names = ", ".join(summary["non_respondents"])
    is_dropped = summary["actors_scored"] < summary["roster_size"]
    fate = "Their pairs are left out." if is_dropped else "Answers about them are scored."
    return [f"Did not answer: {names}. {fate}"] if names else []


def _headline(summary: Summary) -> list[str]:
    row = summary["scores"][THIRD_PARTY]
    line = f"Mean MCC on third-party pairs: {_number(row['mcc'])}"
    if row["mcc_ci_low"] is not None:
        line += f" (95% interval {_number(row['mcc_ci_low'])} to {_number(row['mcc_ci_high'])})"
    return [line] + [
        f"  against {row[f'{model}_draws']} {label}: mean {_number(row[f'{model}_null_mean'])}, "
        f"95th percentile {_number(row[f'{model}_null_95'])}, p = {row[f'{model}_p']:.3g}"
        + f" (no test: p cannot reach {SIGNIFICANT})"
        * (row[f"{model}_smallest_p"] > SIGNIFICANT)
        for model, label in _NULLS.items()
        if row[f"{model}_p"] is not None
    ]


def _scores(by_scope: Summary) -> list[str]:
    scopes = [by_scope[scope] for scope in PAIR_SCOPES]

    def beside_chance(row: Summary, name: str) -> str:
        chance = row.get(f"chance_{name}")
        return _number(row[name]) + ("" if chance is None else f" ({_number(chance)})")

    return _aligned(
        ["Perceiver means (chance)", "All pairs", "Own", "Third-party"],
        *([label, *(beside_chance(row, n) for row in scopes)] for n, label in _SCORES.items()),
        ["Perceivers with no MCC", *(row["mcc_n_undefined"] for row in scopes)],
        ["Coverage", *(row["coverage"] for row in scopes)],
        *([label, *(row[name] for row in scopes)] for name, label in _PAIR_COUNTS.items()),
    )


def _networks(summary: Summary) -> list[str]:
    labels = {LAS_INTERSECTION: "LAS intersection", LAS_UNION: "LAS union", CONSENSUS: "Consensus"}
    if summary["truth"]["data"]:
        labels = {"truth": "Truth", **labels}
    shapes = ["density", *(["reciprocity"] if summary["directed"] else []), "transitivity"]
    means = summary["perceiver_means"]
    counted = {
        "Sender's report": summary["sender_report_edges"],
        "Receiver's report": summary["receiver_report_edges"],
        "Romney-Batchelder": summary["romney_batchelder_edges"],
    }
    return _aligned(
        ["Network", "Ties", *map(str.capitalize, shapes)],
        *([label, *map(summary[name].get, ["edges", *shapes])] for name, label in labels.items()),
        ["Mean perceiver", _number(means["ties"], 1), *map(means.get, shapes)],
        *(
            [label, ties, *[""] * len(shapes)]
            for label, ties in counted.items()
            if ties is not None
        ),
    )


def _biases(summary: Summary) -> list[str]:
    row = summary["biases"]
    return [
        f"Own degree rank: {_number(row['own_degree_rank'], 1)} by oneself, "
        f"{_number(row['degree_rank_by_others'], 1)} by others; {row['n_self_inflating']} of "
        f"{row['n_respondents']} rank themselves higher.",
        f"Transitivity: {_number(row['transitivity'])} perceived, "
        f"{_number(row['matched_transitivity'])} in the truth at the same density.",
        f"False alarms: {_number(row['false_alarms_common_neighbour'])} with a common neighbour, "
        f"{_number(row['false_alarms_no_common_neighbour'])} without.",
    ]


def _distances(rows: Sequence[Summary]) -> list[str]:
    return _aligned(
        ["Steps to the pair", "Miss rate", "False-alarm rate", "d'"],
        *([row[key] for key in ("distance", "type2", "type1", "d_prime")] for row in rows),
    )


def _respondents(summary: Summary) -> list[str]:
    alike = summary["agreement"][THIRD_PARTY]
    flagged = [
        f"{_FLAGS[flag]}: {', '.join(names)}." for flag, names in summary["flags"].items() if names
    ]
    return [
        f"Two perceivers' third-party answers correlate {_number(alike['mean_pairwise_mcc'])} on "
        f"average; {alike['n_identical_respondents']} answer exactly as another does.",
        *(flagged or ["Nobody says all yes, all no, or the same list for every person."]),
    ]


def _number(value: object, places: int = 3) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.{places}f}" if isinstance(value, float) else str(value)


def _aligned(*rows: Sequence[object]) -> list[str]:
    texts = [list(map(_number, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
