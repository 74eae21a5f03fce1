"""The named measures of what has spread: at a wave, and over the course of a run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from netcog_analysis.base.measure_names import label_of, names_by_group
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.spread import read_rows
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.spread_rows import PROTEST, Quote, Story
from netcog_analysis.data.system_measures import value_at
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.spread import asked, opinions

SHARE, PEOPLE, SCALE, INDEX, CORRELATION = "share", "people", "-1 to 1", "0 to 1", "correlation"

_MOST_POINTS = 100
_SPACINGS = (6, 30, 60, 180, 360, 1080, 2160)  # from a minute to six hours


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    value: float | None
    absent: float | None = None
    """The measure's value in a run where its story was never told."""
    confirmed_by: str | None = None
    """A stricter measure, which a story's sources or own ties cannot move by themselves."""


Named = Iterator[tuple[str, Measure]]


def measures_at(folder: SurveyFolder, wave_id: str) -> dict[str, Measure]:
    return measures_of(folder, folder.wave(wave_id))


def measures_of(folder: SurveyFolder, wave: Wave) -> dict[str, Measure]:
    """Return every spread measure at a wave: from systems, the log and the answers."""
    history = asked.history_at(folder, wave)
    of_log = _of_systems(folder, wave.step) | (logged(history) if history else {})
    return of_log | dict(_surveyed(folder, wave, history))


def at_the_end(folder: SurveyFolder, history: History) -> dict[str, Measure]:
    """Return the systems' measures and the logged ones, at the run's last step."""
    return _of_systems(folder, history.step) | logged(history)


def _of_systems(folder: SurveyFolder, step: int) -> dict[str, Measure]:
    return {
        name: Measure(label_of(name), "", value_at(course, step))
        for name, course in folder.system_measures.items()
    }


def logged(history: History) -> dict[str, Measure]:
    """Return the measures that come from the log alone, at the history's last step."""
    measures = dict(one for story in history.stories for one in _of_story(history, story))
    if history.opinions:
        measures |= _of_opinions(history)
    return measures


def courses(folder: SurveyFolder) -> dict[str, list[tuple[int, float]]]:
    """Return each measure's time series, at round steps and at the last step.

    Undefined values are left out. Before its story is told, a measure has its `absent` value.
    """
    found = defaultdict(list)
    if folder.history is None:
        return {}
    for name, course in folder.system_measures.items():
        held = ((step, value_at(course, step)) for step in _round_steps(folder.history.step))
        found[name] = [(step, value) for step, value in held if value is not None]
    last = logged(folder.history)
    for moment in moments(folder.history):
        now = logged(moment)
        for name, measure in last.items():
            if (value := now[name].value if name in now else measure.absent) is not None:
                found[name].append((moment.step, value))
    return dict(found)


def moments(history: History) -> Iterator[History]:
    return map(history.as_of, _round_steps(history.step))


def _round_steps(last: int) -> list[int]:
    """Return up to about a hundred evenly spaced round steps, and the last step."""
    least = last / _MOST_POINTS
    longest = _SPACINGS[-1] * (1 + int(least // _SPACINGS[-1]))
    spacing = next((one for one in _SPACINGS if one >= least), longest)
    return [*range(0, last, spacing), last]


def quotes(folder: SurveyFolder) -> list[Quote]:
    """Every spoken line that told a story, oldest first."""
    return read_rows(folder.path, Quote) if folder.spread_heading else []


def _of_story(history: History, story: Story) -> Named:
    label, residents = story.story, history.residents
    knowers = history.knowers(label)
    home = {history.groups[name] for name, one in knowers.items() if not one.told_by}
    outsiders = [name for name in residents if history.groups[name] not in home]
    untold = [name for name in residents if name not in knowers or knowers[name].told_by]
    reached = f"reached_{label}"
    for stem, words, among, confirmed_by in (
        ("knows", f"Know of '{label}'", residents, reached),
        ("reached", f"Know of '{label}', of those who were not its sources", untold, None),
        ("crossed", f"Know of '{label}', outside its sources' groups", outsiders, None),
    ):
        share = opinions.mean(name in knowers for name in among)
        yield f"{stem}_{label}", Measure(words, SHARE, share, 0, confirmed_by)
    # The area under the curve, which still tells runs apart once everyone has heard.
    age = history.step - story.step + 1
    known_for = (
        history.step - knowers[name].step + 1 if name in knowers else 0 for name in residents
    )
    knew = opinions.mean(steps / age for steps in known_for)
    words = f"Knew of '{label}', on average since it began"
    yield f"knew_{label}", Measure(words, SHARE, knew, 0, reached)
    if story.room:
        funnel = history.funnel(label)
        for stem, words, names in (
            ("invited", f"Invited to '{label}'", funnel.invited),
            ("accepted", f"Accepted '{label}'", funnel.accepted),
            ("present", f"Came to '{label}', of the invited", funnel.present),
        ):
            yield f"{stem}_{label}", Measure(words, PEOPLE, len(names), 0)


def _of_opinions(history: History) -> Named:
    stances, groups, pairs = history.held("stance"), history.groups, history.pairs
    held = stances.values()
    yield "mean_stance", Measure("Mean stance", SCALE, opinions.mean(held))
    grouped = opinions.by_group(stances, groups)
    for group, name in names_by_group("stance", tuple(groups.values())).items():
        mean = opinions.mean(grouped.get(group, ()))
        yield name, Measure(f"Mean stance of {group}", SCALE, mean)
    for name, words, value in (
        ("polarisation", "Polarisation (variance of stance)", opinions.polarisation(held)),
        ("bimodality", "Bimodality of stance", opinions.bimodality(held)),
        ("between_groups", "Variance between groups", opinions.between_groups(stances, groups)),
        ("extremity", "Mean strength of stance", opinions.mean(map(abs, held))),
    ):
        yield name, Measure(words, INDEX, value)
    yield "mean_mood", Measure("Mean mood", SCALE, opinions.mean(history.held("mood").values()))
    for name, part in (("assortativity_true", "stance"), ("assortativity_leaning", "leaning")):
        value = opinions.assortativity(history.held(part), pairs)
        yield name, Measure(f"Assortativity of {part}, true network", CORRELATION, value)
    protests = (history.funnel(one.story) for one in history.stories if one.kind == PROTEST)
    protesters = {name for funnel in protests for name in funnel.taking_part}
    yield "protesters", Measure("Took part in a protest", PEOPLE, len(protesters), 0)


def _surveyed(folder: SurveyFolder, wave: Wave, history: History | None) -> Named:
    for one in asked.claims_in(folder, wave):
        for stem, words, share in (
            ("claims", "Say that they have heard of '{}'", one.claims),
            ("invented", "Say that they have heard of '{}', with no source", one.invented),
            ("denied", "Were told of '{}', and say not", one.denied),
        ):
            confirmed_by = f"reached_{one.label}" if stem == "claims" else None
            measure = Measure(words.format(one.label), SHARE, share, confirmed_by=confirmed_by)
            yield f"{stem}_{one.label}", measure
    if known := asked.acquaintance_in(folder, wave):
        yield "mutual_acquaintance", Measure("Pairs who know of each other", SHARE, known.mutual)
        words = "Claims to know of someone that have no source"
        yield "invented_acquaintance", Measure(words, SHARE, known.invented)
    if history and history.opinions and (questions := asked.tie_questions(wave)):
        ties = asked.perceived_ties(wave, questions[0])
        of_others = asked.perceived_ties(wave, questions[0], with_own=False)
        for suffix, part in (("", "stance"), ("_leaning", "leaning")):
            name, held = f"assortativity{suffix}_perceived", history.held(part)
            words, apart = f"Assortativity of {part}, perceived network", f"{name}_third_party"
            value = opinions.assortativity(held, ties)
            yield name, Measure(words, CORRELATION, value, confirmed_by=apart)
            value = opinions.assortativity(held, of_others)
            yield apart, Measure(f"{words} of third parties", CORRELATION, value)
