"""The tables that say whether the experiment went as planned."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from netcog_analysis.base.numbers import value
from netcog_analysis.base.table import Row, Table, pick
from netcog_analysis.experiment.design import Design, Replicate
from netcog_analysis.experiment.effects import COLUMNS, Measured, defined_values, grouped
from netcog_analysis.stats.uncertainty import mean

CHECK, STATUS = "manipulation_check", "replicate_status"

_KEYS = ("contrast", "condition", "steps_after")
_EACH_COLUMNS = {
    **pick(COLUMNS, "replicate", *_KEYS, "target"),
    "degree_arm": "The target's true degree in the window, in the first arm. Of several targets, "
    "their mean. Of a pair, the number of their conversations",
    "degree_against": "The same in the arm compared against",
    "new_conversations": "The target's conversations that began after the arms parted. Empty "
    "unless the target was isolated",
    "n_respondents": "Those who were surveyed in both arms and are the target of neither",
    "n_could_notice": "Those of them who, in the arm compared against, took part in, saw or were "
    "told of a talk of the target within the window. For a pair, those who could learn "
    "something of it in one arm and not in the other. Empty without an exposure file",
}
_CHECK_COLUMNS = {
    **pick(COLUMNS, *_KEYS),
    "n_replicates": "Replicates that have both arms and a target",
    "n_fell": "Those in which the target's true degree in the window is lower in the first arm",
    "n_rose": "Those in which it is higher",
    "mean_degree_arm": "The mean of that degree in the first arm",
    "mean_degree_against": "Its mean in the arm compared against",
    "n_isolated": "Replicates in which the target was isolated",
    "n_isolated_who_talked": "Those in which the target had a new conversation all the same",
    "mean_respondents": "The mean of n_respondents in manipulation_by_replicate.csv",
    "mean_could_notice": "The mean of n_could_notice there",
    "n_none_could_notice": "Replicates in which nobody could have noticed",
}
_STATUS_COLUMNS = {
    **pick(COLUMNS, "replicate", "condition"),
    "seed": "The replicate's seed",
    "status": "done, unfinished or failed",
    "problem": "Why it is not done",
    "targets": "Each arm's target",
    "arms_without_target": "Arms that were not run, because nobody was eligible",
    "notes": "How the rule chose the targets, where it had to",
}


def manipulation_tables(measured: Measured) -> list[Table]:
    each = list(_checks(measured))
    summary = [
        {**dict(zip(_KEYS, key, strict=True)), **_summary(rows)}
        for key, rows in grouped(each, *_KEYS).items()
    ]
    about = (
        "Whether the shock changed the true network, and who could have noticed{}. No replicate "
        "is dropped on this basis."
    )
    by_replicate = about.format(", in each replicate")
    return [
        Table(CHECK, about.format(""), _CHECK_COLUMNS, summary, is_always_written=True),
        Table(
            "manipulation_by_replicate", by_replicate, _EACH_COLUMNS, each, is_always_written=True
        ),
    ]


def _checks(measured: Measured) -> Iterator[Row]:
    for replicate, measurements in measured:
        rows: list[Row] = [
            {
                "replicate": replicate.number,
                "contrast": one.contrast.name,
                "condition": replicate.condition,
                "steps_after": one.steps_after,
                "target": one.target,
                **asdict(one.check),
            }
            for one in measurements.effects
            if one.check
        ]
        # Every mind answers about the same town, so keep one row, preferably with exposure.
        for same in grouped(rows, *_KEYS).values():
            yield min(same, key=lambda row: row["n_could_notice"] is None)


def _summary(rows: Sequence[Row]) -> Row:
    degrees = [(value(row, "degree_arm"), value(row, "degree_against")) for row in rows]
    changes = [arm - against for arm, against in degrees if arm is not None and against is not None]
    talks = defined_values(rows, "new_conversations")
    aware = defined_values(rows, "n_could_notice")
    return {
        "n_replicates": len(rows),
        "n_fell": sum(change < 0 for change in changes) if changes else None,
        "n_rose": sum(change > 0 for change in changes) if changes else None,
        "mean_degree_arm": mean(defined_values(rows, "degree_arm")),
        "mean_degree_against": mean(defined_values(rows, "degree_against")),
        "n_isolated": len(talks),
        "n_isolated_who_talked": sum(map(bool, talks)) if talks else None,
        "mean_respondents": mean(defined_values(rows, "n_respondents")),
        "mean_could_notice": mean(aware),
        "n_none_could_notice": aware.count(0) if aware else None,
    }


def absent_arms(design: Design, replicate: Replicate) -> list[str]:
    """The arms that a done replicate had no eligible target for."""
    if replicate.status != "done":
        return []
    named = dict.fromkeys(arm for one in design.contrasts for arm in (one.arm, one.against))
    return [arm for arm in named if arm not in replicate.arms]


def status_table(design: Design, replicates: Sequence[Replicate]) -> Table:
    rows: list[Row] = [
        {
            "replicate": one.number,
            "condition": one.condition,
            "seed": one.seed,
            "status": one.status,
            "problem": one.problem,
            "targets": "; ".join(
                f"{name}: {arm.target}" for name, arm in sorted(one.arms.items()) if arm.target
            ),
            "arms_without_target": "; ".join(absent_arms(design, one)),
            "notes": " ".join(one.notes),
        }
        for one in replicates
    ]
    about = "Every planned replicate, whether or not it is done."
    return Table(STATUS, about, _STATUS_COLUMNS, rows, is_always_written=True)
