"""News, gatherings and opinions in a run's report."""

from collections.abc import Iterator, Mapping, Sequence

from netcog_analysis.base.numbers import UNDEFINED, Tables, count, number, percent, value
from netcog_analysis.base.table import Row
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import duration
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.spread_rows import System
from netcog_analysis.present.report.page import Block, Finding, Findings, Grid, Picture, Section
from netcog_analysis.present.report.sections.rows import grid, label_of
from netcog_analysis.tables import spread as stems

_MOST_IN_WORDS = 6
_CHANGES = {
    "polarisation": "Polarisation",
    "between_groups": "The share of it that lies between groups",
    "assortativity_true": "The correlation of the stances of those who have talked",
}


def findings(history: History | None, tables: Tables) -> Iterator[Findings]:
    if history is None:
        return
    end, stories = _at_the_end(tables), tables.where(stems.STORIES)
    found = [_story_in_words(history, story, end) for story in stories[:_MOST_IN_WORDS]]
    found += _opinions_in_words(tables, end)
    if found:
        yield Findings(f"What had spread by step {history.step}. Mind: {history.town_mind}", found)


def sections(folder: SurveyFolder, tables: Tables) -> list[Section]:
    pictures: Mapping[str, Sequence[Picture]] = {}
    if folder.history:
        from netcog_analysis.present.figures.draw import spread_pictures

        pictures = spread_pictures(folder)
    blocks: dict[str, list[Block]] = {
        "News": [*_news(tables)],
        "Gatherings": [*_gatherings(tables)],
        "Acquaintance": [*_acquaintance(tables)],
        "Opinions": [*_opinions(tables)],
    }
    for system in folder.spread_heading.systems if folder.spread_heading else ():
        blocks[f"System: {system.name}"] = [*_measured(system, tables)]
    blocks["Systems over time"] = []
    return [Section(title, [*own, *pictures.get(title, ())]) for title, own in blocks.items()]


def _measured(system: System, tables: Tables) -> Iterator[Block]:
    each = [tables.where(stems.MEASURES, measure=name) for name in system.outcomes]
    moments = dict.fromkeys((row["wave_id"], row["step"]) for rows in each for row in rows)
    header = ["Measure", *(f"{wave or 'At the end'}, step {step}" for wave, step in moments)]
    yield from filter(None, [system.about])
    if rows := [[str(own[0]["meaning"]), *map(_as_measured, own)] for own in each if own]:
        yield Grid(header, rows, "What it measured, at each wave and at the run's last step")


def _as_measured(row: Row) -> str:
    """Format a system's measure to six significant digits, since it may be of any size."""
    return UNDEFINED if (found := value(row, "value")) is None else f"{found:z,.6g}"


def _at_the_end(tables: Tables) -> Row:
    return {str(row["measure"]): row["value"] for row in tables.where(stems.MEASURES, wave_id="")}


def _story_in_words(history: History, story: Row, end: Row) -> Finding:
    label, began = story["story"], count(story, "step")
    sources = count(story, "n_sources")
    sentences = [
        f"\u201c{story['text']}\u201d",
        f"It had {sources:,} source{'s' * (sources != 1)}, from step {began}.",
    ]
    if hops := count(story, "most_hops"):
        sentences.append(f"Its longest chain has {hops} conversation{'s' * (hops > 1)}.")
    if (half := count(story, "half_step")) > began:
        sentences.append(f"Half the town had heard after {duration(half - began)}.")
    if value(end, f"crossed_{label}") is not None:
        sentences.append(f"Outside its sources' groups, {percent(end, f'crossed_{label}')} know.")
    if story.get("room"):
        came = f"{count(story, 'n_present'):,} came"
        if history.step < count(story, "end_step"):
            came = "it is not over yet"
        sentences.append(
            f"Of {count(story, 'n_invited'):,} invited, {count(story, 'n_accepted'):,} accepted, "
            f"and {came}."
        )
    reach = f"{count(story, 'n_knowers'):,} of {len(history.groups):,}"
    if not hops:
        return Finding(f"'{label}' was not passed on: {reach} people know.", " ".join(sentences))
    return Finding(f"'{label}' reached {reach} people.", " ".join(sentences))


def _opinions_in_words(tables: Tables, end: Row) -> Iterator[Finding]:
    if value(end, "mean_stance") is None:
        return
    changes = {str(row["measure"]): row for row in tables.where(stems.STANCE_CHANGE)}
    scales = "Stance runs from -1 (against) to 1 (for), and its variance from 0 to 1."
    yield Finding(
        f"Mean stance is {number(end, 'mean_stance')}, and polarisation "
        f"{number(end, 'polarisation')}.",
        f"{scales} {count(end, 'protesters'):,} took part in a protest."
        if count(end, "protesters")
        else scales,
    )
    moved = changes["mean_move"]
    yield Finding(
        f"Stances have moved, by {number(moved, 'last')} on average."
        if round(value(moved, "last") or 0, 2)
        else "Stances are where they began.",
        " ".join(
            [
                *(
                    f"{words} went from {number(row, 'first')} to {number(row, 'last')}."
                    for name, words in _CHANGES.items()
                    if value(row := changes[name], "last") is not None
                ),
                "The first figure is from each person's first stance, which the scenario's stakes "
                "put in. This describes one simulated run, and is no forecast.",
            ]
        ),
    )


def _news(tables: Tables) -> Iterator[Block]:
    counts = ("step", "n_sources", "n_knowers", "most_hops", "half_step")
    yield from grid(
        "Each story, from the log.",
        "Story|Kind|Began at step|Sources|Have heard|Longest chain|Half knew by step",
        (
            [str(row["story"]), str(row["kind"]), *(number(row, key, 0) for key in counts)]
            for row in tables.where(stems.STORIES)
        ),
        2,
    )
    yield from grid(
        "Asked whether they had heard. Invented is a yes with no source in the log, and denied is "
        "a no from someone who was told. Shares are of those who answered, weighted in a sample.",
        "Wave|Statement|Answered|Said yes|Invented|Denied",
        (
            [
                str(row["wave_id"]),
                str(row["label"]) + ("" if row["is_planted"] else " (not planted)"),
                f"{row['n_answered']} of {row['n_asked']}",
                f"{row['n_yes']} ({percent(row, 'claims')})",
                *(f"{row[f'n_{key}']} ({percent(row, key)})" for key in ("invented", "denied")),
            ]
            for row in tables.where(stems.NEWS)
        ),
        2,
    )


def _gatherings(tables: Tables) -> Iterator[Block]:
    counts = ("start_step", "end_step", "n_invited", "n_accepted", "n_present", "n_in_room")
    yield from grid(
        "Accepted and came are of the invited. Anyone else who was there is in the last column.",
        "Gathering|Place|From step|To step|Invited|Accepted|Came|All in the room",
        (
            [str(row["story"]), str(row["room"]), *(number(row, key, 0) for key in counts)]
            for row in tables.where(stems.STORIES)
            if row["room"]
        ),
        2,
    )


def _acquaintance(tables: Tables) -> Iterator[Block]:
    yield from grid(
        "Asked whether they know of each other. Density is the share of pairs in which both say "
        "yes. A yes is invented if they never met, saw or heard of the person.",
        "Wave|Pairs|Density|Yeses|Invented|Answered",
        (
            [
                *(str(row["wave_id"]), number(row, "n_pairs", 0), number(row, "mutual", 3)),
                number(row, "n_yes", 0),
                f"{number(row, 'n_invented', 0)} ({percent(row, 'invented')})",
                f"{count(row, 'n_answered'):,} of {count(row, 'n_asked'):,}",
            ]
            for row in tables.where(stems.ACQUAINTANCE)
        ),
        1,
    )


def _opinions(tables: Tables) -> Iterator[Block]:
    yield from grid(
        "Mean opinions at the run's last step, from -1 (against, left, angry) to 1.",
        "Group|Members|With a stance|Stance|Leaning|Mood|Variance of stance",
        (
            [
                str(row["group"] or UNDEFINED),
                *(number(row, key, 0) for key in ("n_members", "n_with_stance")),
                *(number(row, key) for key in (*stems.PARTS, "polarisation")),
            ]
            for row in tables.where(stems.GROUPS)
        ),
        1,
    )
    end, keys = _at_the_end(tables), ("polarisation", "bimodality", "between_groups", "extremity")
    yield from grid(
        "Polarisation is the variance of stance. Bimodality is 0.33 for a bell curve and 1 for two "
        "camps, however close. Strength is the mean distance from neutral.",
        "Step|Polarisation|Bimodality|Share between groups|Strength",
        [["last", *(number(end, key) for key in keys)]] if value(end, keys[0]) is not None else [],
        1,
    )
    yield from grid(
        "Assortativity: how alike the true opinions at the two ends of a tie are. On the perceived "
        "network, a pair counts once for each third party who reports it. Own ties are left out, "
        "because they alone would give the true network.",
        "Question|Opinion|True network|Perceived network",
        (
            [
                *(label_of(row), str(row["opinion"])),
                *(number(row, "true"), number(row, "perceived_third_party")),
            ]
            for row in tables.where(stems.ASSORTATIVITY)
        ),
        2,
    )
